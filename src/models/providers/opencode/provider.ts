import { UserError } from '../../../support/errors.js';
import type { ModelConfig } from '../../config.js';
import type { Answer, Exchange, Provider } from '../../provider.js';
import type { ModelName } from './protocol.js';
import { startOpenCode, type OpenCodeServer } from './server.js';

const DEFAULT_CONTEXT_TOKENS = 32_000;
const INTERRUPT_LIMIT_MS = 5000;

interface Run extends OpenCodeServer {
  /** The session that every call is a child of. */
  readonly parent: string;
}

/** Each call is a tool-less child session on a server of our own, so the run shows in OpenCode's logs. */
export function connect(config: ModelConfig): Provider {
  const model = config.model === undefined ? undefined : modelName(config.model);
  const program = config.program ?? (process.env.SHARDWISE_OPENCODE || 'opencode');
  const closing = new AbortController();
  let server: Promise<OpenCodeServer> | undefined;
  let run: Promise<Run> | undefined;

  async function start(): Promise<Run> {
    const started = await (server = startOpenCode(program, closing.signal));
    const parent = await started.protocol.createSession(started.client(closing.signal), 'Shardwise');
    return { ...started, parent };
  }

  return {
    name: `OpenCode${config.model ? ` ${config.model}` : ''}`,
    contextTokens: DEFAULT_CONTEXT_TOKENS,
    async send(exchange) {
      // Other calls share the start, so a cancelled call stops waiting but does not stop it.
      const cancelled = new Promise<never>((_, reject) => exchange.signal.addEventListener('abort', reject));
      return converse(await Promise.race([(run ??= start()), cancelled]), exchange, model);
    },
    async close() {
      closing.abort();
      await (await server?.catch(() => undefined))?.stop();
    },
  };
}

function modelName(text: string): ModelName {
  const [, provider, id] = /^([^/]+)\/(.+)$/.exec(text) ?? [];
  if (!provider || !id)
    throw new UserError('Name an OpenCode model as provider/model, as `opencode models` does.');
  return { provider, id };
}

/**
 * Left alone, OpenCode sends a failed, dropped or cut-off call again, on 1.x without end. So this
 * follows the session's events, and interrupts it at the first sign of anything but a whole reply.
 */
async function converse(run: Run, exchange: Exchange, model: ModelName | undefined): Promise<Answer> {
  const { protocol } = run;
  const post = run.client(exchange.signal);
  exchange.heard();
  const session = await protocol.createSession(post, exchange.agent, run.parent, model);
  let answer: Answer = { text: '', finish: 'dropped' };
  let idle = false;
  try {
    const events = await run.events(exchange.signal);
    await protocol.prompt(post, session, exchange, model);
    for await (const { data } of events) {
      const news = protocol.read(JSON.parse(data), session);
      if (!news) continue;
      exchange.heard();
      if (news.kind === 'failed') throw news.error;
      if (news.kind === 'text') answer = { ...answer, text: answer.text + news.text };
      if (news.kind === 'finished') answer = { ...answer, finish: news.finish, usage: news.usage };
      idle = news.kind === 'idle';
      if (idle || (news.kind === 'finished' && news.finish !== 'stop')) break;
    }
    return answer;
  } finally {
    // Closing our own request would leave the model call running.
    if (!idle)
      await protocol.interrupt(run.client(AbortSignal.timeout(INTERRUPT_LIMIT_MS)), session).catch(() => {});
  }
}
