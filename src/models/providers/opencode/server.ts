import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import getPort from 'get-port';
import which from 'which';
import { homePath } from '../../../support/home.js';
import { startWatched } from '../../../support/watched-process.js';
import { ModelError } from '../../model.js';
import { AGENT, type Post, type Protocol } from './protocol.js';
import { version1 } from './version1.js';
import { version2 } from './version2.js';

const START_LIMIT_MS = 90_000;

/** Laid over the user's own configuration, which supplies the providers and their keys. */
const CONFIG = {
  autoupdate: false,
  share: 'disabled',
  snapshot: false,
  // Compaction would answer a summary of the prompt instead of reporting the overflow.
  compaction: { auto: false },
  agent: {
    // An empty prompt brings back the stock one, of about 2,000 tokens.
    [AGENT]: { mode: 'primary', prompt: 'Follow the instructions below.', permission: { '*': 'deny' } },
  },
};

export interface OpenCodeServer {
  readonly protocol: Protocol;
  client(signal: AbortSignal): Post;
  /** Resolves once subscribed, so that no later event is missed. */
  events(signal: AbortSignal): Promise<AsyncIterable<{ data: string }>>;
  stop(): Promise<void>;
}

/** Starts a private `opencode serve` on loopback, behind a password. */
export async function startOpenCode(name: string, signal: AbortSignal): Promise<OpenCodeServer> {
  const program = await which(name, { nothrow: true, pathExt: '.exe' });
  if (!program) {
    throw new ModelError(
      'unreachable',
      `${name} was not found. Put it on PATH, or its path in SHARDWISE_OPENCODE.`,
    );
  }
  // An empty folder, so that no project's AGENTS.md joins the prompt.
  const cwd = homePath('opencode');
  await mkdir(cwd, { recursive: true, mode: 0o700 });
  const password = randomBytes(24).toString('hex');
  const env = {
    OPENCODE_SERVER_USERNAME: 'opencode',
    OPENCODE_SERVER_PASSWORD: password,
    OPENCODE_PASSWORD: password,
    OPENCODE_DISABLE_AUTOUPDATE: 'true',
    OPENCODE_DISABLE_PROJECT_CONFIG: 'true',
    OPENCODE_DISABLE_CLAUDE_CODE: 'true',
    OPENCODE_CONFIG_CONTENT: JSON.stringify(CONFIG),
  };

  const { stdout } = await promisify(execFile)(program, ['--version'], {
    cwd,
    env: { ...process.env, ...env },
    signal,
  });
  const protocol = { 1: version1, 2: version2 }[Number(/(\d+)\.\d+\.\d+/.exec(stdout)?.[1])];
  if (!protocol) throw new ModelError('failed', `Only 1.x and 2.x work, and this is ${stdout.trim()}.`);

  const port = await getPort({ host: '127.0.0.1' });
  const server = startWatched(program, ['serve', '--hostname', '127.0.0.1', '--port', `${port}`], {
    cwd,
    env,
  });
  async function request(path: string, init: RequestInit): Promise<Response> {
    const headers = {
      authorization: `Basic ${btoa(`opencode:${password}`)}`,
      'content-type': 'application/json',
    };
    const response = await fetch(`http://127.0.0.1:${port}${path}`, { ...init, headers });
    if (response.ok) return response;
    throw new ModelError('failed', `${path} answered ${response.status}: ${await response.text()}`);
  }

  const deadline = Date.now() + START_LIMIT_MS;
  const probe = () =>
    request(protocol.readyPath, { signal: AbortSignal.timeout(2000) }).then((r) => r.text());
  while ((await probe().catch(() => undefined)) === undefined) {
    if (signal.aborted || !server.running() || Date.now() > deadline) {
      await server.stop();
      throw new ModelError('unreachable', `The server did not start. ${server.log()}`);
    }
    await sleep(100);
  }

  return {
    protocol,
    stop: server.stop,
    client:
      (signal) =>
      async (path, body, method = 'POST') => {
        const text = await (await request(path, { method, body: JSON.stringify(body), signal })).text();
        return text ? (JSON.parse(text) as unknown) : undefined;
      },
    async events(signal) {
      const { body } = await request(protocol.eventsPath, { signal });
      return body!.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
    },
  };
}
