import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname, delimiter, join } from 'node:path';
import { installFromCondaForge, installFromNpm } from '../servers/install.js';
import { tempFolder } from '../support/cli.js';

export const OPENCODE_VERSIONS = ['1.19.5', '2.2.5'];

const SWITCHED_OFF = [
  'AUTOUPDATE',
  'MODELS_FETCH',
  'SHARE',
  'DEFAULT_PLUGINS',
  'LSP_DOWNLOAD',
  'CLAUDE_CODE',
  'EXTERNAL_SKILLS',
  'FREE_MODELS',
];

/** OpenCode's own build for this platform, without the launcher package and its install script. */
async function installOpenCode(version: string) {
  const name = `${version < '2' ? 'opencode' : '@opencode/cli'}-${process.platform}-${process.arch}`;
  return installFromNpm(`opencode-${version[0]}`, `${name}@${version}`, `node_modules/${name}/bin/opencode`);
}

/** With these in a config folder, OpenCode 1.x does not install its plugin package there. */
export function pluginPlaceholders(folder: string, version: string) {
  const dependencies = { '@opencode-ai/plugin': version };
  return {
    [`${folder}/package.json`]: JSON.stringify({ dependencies }),
    [`${folder}/package-lock.json`]: JSON.stringify({ packages: { '': { dependencies } } }),
    [`${folder}/node_modules/.keep`]: '',
  };
}

/**
 * The real OpenCode in a home of its own, whose only provider is the scripted server at `modelUrl`.
 * Every call-out is switched off. A proxy refuses any that is left, and lists it in `callOuts`.
 */
export async function isolatedOpenCode(version: string, modelUrl: string) {
  const program = await installOpenCode(version);
  // Without ripgrep on PATH, OpenCode downloads one.
  const ripgrep = join(await installFromCondaForge('ripgrep', ['ripgrep'], 'bin/rg'), 'bin');

  const callOuts: string[] = [];
  const proxy = createServer((request, response) => {
    callOuts.push(request.url!);
    response.writeHead(403).end();
  }).on('connect', (request, socket) => {
    callOuts.push(request.url!);
    socket.destroy();
  });
  await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');
  const proxyUrl = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;

  const config = {
    autoupdate: false,
    share: 'disabled',
    lsp: false,
    formatter: false,
    enabled_providers: ['scripted'],
    model: 'scripted/small',
    small_model: 'scripted/small',
    provider: {
      scripted: {
        npm: '@ai-sdk/openai-compatible',
        options: { baseURL: modelUrl, apiKey: 'none' },
        models: Object.fromEntries(
          ['small', 'org/other'].map((id) => [
            id,
            { tool_call: true, limit: { context: 32_000, output: 6144 } },
          ]),
        ),
      },
    },
    // 2.x polls local ports for model servers unless its provider plugins are removed.
    ...(version > '2' && {
      plugins: ['-opencode.provider.*', '-opencode.websearch.*', '-opencode.wellknown', '-opencode.browser'],
    }),
  };
  const home = tempFolder({
    '.config/opencode/opencode.json': JSON.stringify(config),
    ...pluginPlaceholders('.config/opencode', version),
  });
  const env = {
    HOME: home,
    PATH: [dirname(program), ripgrep, dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter),
    XDG_DATA_HOME: join(home, '.local/share'),
    XDG_CONFIG_HOME: join(home, '.config'),
    XDG_CACHE_HOME: join(home, '.cache'),
    XDG_STATE_HOME: join(home, '.local/state'),
    ...Object.fromEntries(
      ['HTTP_PROXY', 'HTTPS_PROXY', 'http_proxy', 'https_proxy'].map((name) => [name, proxyUrl]),
    ),
    NO_PROXY: '127.0.0.1',
    no_proxy: '127.0.0.1',
    ...Object.fromEntries(SWITCHED_OFF.map((name) => [`OPENCODE_DISABLE_${name}`, 'true'])),
  };
  return { program, home, env, callOuts };
}
