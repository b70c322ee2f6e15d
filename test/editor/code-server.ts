import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { promisify } from 'node:util';
import getPort from 'get-port';
import { installFromCondaForge } from '../servers/install.js';
import { tempFolder } from '../support/cli.js';

// Pinned: the in-host tests report through internals of this version.
const PACKAGE = 'code-server=4.114';
const ENTRY = 'share/code-server/out/node/entry.js';
/** The window is a remote one, so it keeps settings of `machine` scope in a second file. */
const LOCAL_SETTINGS = 'data/User/settings.json';
const SERVER_SETTINGS = 'data/Machine/settings.json';

/** Nothing here may reach the network, and nothing may cover the page. */
const QUIET = {
  'telemetry.telemetryLevel': 'off',
  'update.mode': 'none',
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'extensions.ignoreRecommendations': true,
  'workbench.enableExperiments': false,
  'workbench.settings.enableNaturalLanguageSearch': false,
  'json.schemaDownload.enable': false,
  'npm.fetchOnlinePackageInfo': false,
  'typescript.disableAutomaticTypeAcquisition': true,
  'remote.autoForwardPorts': false,
  'git.enabled': false,
  'chat.disableAIFeatures': true,
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
  // A page or view that finishes loading takes the focus.
  'workbench.quickOpen.closeOnFocusLost': false,
  'workbench.reduceMotion': 'on',
  'workbench.tips.enabled': false,
  'editor.minimap.enabled': false,
  'files.autoSave': 'off',
};

export interface ServerOptions {
  readonly extensions: readonly string[];
  readonly settings?: Record<string, unknown>;
  readonly env?: NodeJS.ProcessEnv;
  /** With false, the workspace opens in Restricted Mode. */
  readonly trusted?: boolean;
}

/** A real VS Code server with a new profile, on a free loopback port. */
export async function startCodeServer({ extensions, settings, env, trusted = true }: ServerOptions) {
  const prefix = await installFromCondaForge('code-server', [PACKAGE], ENTRY);
  const profile = tempFolder({
    'config.yaml': 'auth: none\n',
    [LOCAL_SETTINGS]: JSON.stringify({ ...QUIET, ...settings }),
    [SERVER_SETTINGS]: JSON.stringify(settings ?? {}),
  });
  // Conda's wrapper script splits its arguments again, so the entry point is called directly.
  const node = join(prefix, 'bin/node');
  const base = [
    join(prefix, ENTRY),
    `--config=${join(profile, 'config.yaml')}`,
    `--user-data-dir=${join(profile, 'data')}`,
    `--extensions-dir=${join(profile, 'extensions')}`,
    '--disable-telemetry',
    '--disable-update-check',
  ];
  const options = {
    env: {
      ...process.env,
      EXTENSIONS_GALLERY: '{}',
      XDG_DATA_HOME: profile,
      XDG_CONFIG_HOME: profile,
      ...env,
    },
  };
  if (extensions.length > 0) {
    await promisify(execFile)(
      node,
      [...base, ...extensions.map((vsix) => `--install-extension=${vsix}`)],
      options,
    );
  }

  const authority = `127.0.0.1:${await getPort({ host: '127.0.0.1' })}`;
  const flags = [
    `--bind-addr=${authority}`,
    '--disable-proxy',
    ...(trusted ? ['--disable-workspace-trust'] : []),
  ];
  const server = spawn(node, [...base, ...flags], {
    ...options,
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const exited = once(server, 'exit');
  // Its process group holds the extension hosts too.
  const kill = () =>
    server.exitCode === null && server.signalCode === null && process.kill(-server.pid!, 'SIGTERM');
  process.once('exit', kill);
  await new Promise((resolve, reject) => {
    server.stdout.on('data', (output) => /HTTP server listening/.test(output) && resolve(undefined));
    void exited.then(() => reject(new Error('code-server ended before it was listening.')));
  });

  return {
    settingsFiles: [LOCAL_SETTINGS, SERVER_SETTINGS].map((file) => join(profile, file)),
    /** The address that opens `folder`. Each entry of `paths` names a file for the workbench. */
    url(folder: string, paths: Record<string, string> = {}) {
      const payload = Object.entries(paths).map(([key, path]) => [
        key,
        `vscode-remote://${authority}${path}`,
      ]);
      return `http://${authority}/?${new URLSearchParams({ folder, payload: JSON.stringify(payload) })}`;
    },
    async stop() {
      process.off('exit', kill);
      kill();
      await exited;
    },
  };
}
