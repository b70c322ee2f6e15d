import { createHash, randomBytes } from 'node:crypto';
import { join, relative, resolve } from 'node:path';
import * as z from 'zod';
import { messageOf } from '../support/errors.js';
import { namesIn } from '../support/folders.js';
import { homePath } from '../support/home.js';
import { readStored, writeStored } from '../support/stored-json.js';
import { FAILURES, ModelError, usage, type Model, type ModelReply, type ModelRequest } from './model.js';

// A log is one folder: session.json is the parent session, and every other file is one call, which
// is a child session of its own. A small file under SHARDWISE_HOME/call-logs points to each log.

export const loggedSession = z.object({
  id: z.string(),
  /** What made the calls, such as `optimizer`. */
  agent: z.string(),
  title: z.string(),
  /** Milliseconds since 1970, like every time in a log. */
  started_at: z.number(),
});
export type LoggedSession = z.infer<typeof loggedSession>;

export const loggedCall = z.object({
  /** The `callId` of the reply: the parent session's id, a hyphen, and a part of its own. */
  id: z.string(),
  agent: z.string(),
  model: z.string(),
  context_tokens: z.number(),
  max_output_tokens: z.number(),
  system: z.string(),
  prompt: z.string(),
  started_at: z.number(),
  /** Absent while the call runs, and for good if the process was killed. */
  finished_at: z.number().optional(),
  reply: z.string().optional(),
  usage: usage.optional(),
  usage_estimated: z.boolean().optional(),
  error: z.object({ kind: z.enum([...FAILURES, 'aborted']), message: z.string() }).optional(),
});
export type LoggedCall = z.infer<typeof loggedCall>;

const pointer = z.object({ folder: z.string() });
export const SESSION_FILE = 'session.json';
export const CALL_LOG_INDEX = 'call-logs';

interface CallLogOptions extends Pick<LoggedSession, 'agent' | 'title'> {
  /** A folder for the log alone, such as `<case>/calls`. Logging to it again continues its session. */
  readonly folder: string;
}

/** Records each call before it is sent and again when it ends. Nothing is written until the first. */
export function logCalls(model: Model, options: CallLogOptions): Model {
  const { name, contextTokens, maxOutputTokens } = model;
  let session: Promise<LoggedSession> | undefined;

  async function call(request: ModelRequest): Promise<ModelReply> {
    const parent = await (session ??= startSession(options));
    const started: LoggedCall = {
      id: `${parent.id}-${randomBytes(6).toString('hex')}`,
      agent: request.agent,
      model: name,
      context_tokens: contextTokens,
      max_output_tokens: Math.min(request.maxOutputTokens, maxOutputTokens),
      system: request.system,
      prompt: request.prompt,
      started_at: Date.now(),
    };
    const path = join(options.folder, `${started.id}.json`);
    const finish = (reply: Omit<ModelReply, 'callId'> | undefined, error?: LoggedCall['error']) => {
      const ending = { reply: reply?.text, usage: reply?.usage, usage_estimated: reply?.estimated, error };
      return writeStored(path, { ...started, finished_at: Date.now(), ...ending });
    };

    await writeStored(path, started);
    const reply = await model.call(request).catch(async (error: unknown) => {
      const failure = error instanceof ModelError ? error : undefined;
      const kind = request.signal?.aborted ? 'aborted' : (failure?.kind ?? 'failed');
      await finish(failure?.details.partial, { kind, message: messageOf(error) });
      throw error;
    });
    await finish(reply);
    return { ...reply, callId: started.id };
  }

  return { name, contextTokens, maxOutputTokens, call };
}

async function startSession({ folder, agent, title }: CallLogOptions): Promise<LoggedSession> {
  const place = relative(homePath(), folder);
  const session = (await readLoggedSession(folder)) ?? {
    id: `sw_${createHash('sha256').update(place).digest('hex').slice(0, 12)}`,
    agent,
    title,
    started_at: Date.now(),
  };
  await writeStored(join(folder, SESSION_FILE), session);
  await writeStored(homePath(CALL_LOG_INDEX, `${session.id}.json`), { folder: place });
  return session;
}

/** Undefined when the folder holds no log, as after its case was deleted. */
export function readLoggedSession(folder: string): Promise<LoggedSession | undefined> {
  return readStored(join(folder, SESSION_FILE), loggedSession);
}

/** Hears of a file that cannot be read, which is then skipped. Without it, such a file is an error. */
type OnDamaged = (file: string) => void;

/** Oldest first. */
export async function readLoggedCalls(folder: string, onDamaged?: OnDamaged): Promise<LoggedCall[]> {
  const calls = await readAll(folder, loggedCall, onDamaged);
  return calls.sort((a, b) => a.started_at - b.started_at);
}

/** The folder of every log that was started under this home. Some may have been deleted since. */
export async function findCallLogs(home = homePath(), onDamaged?: OnDamaged): Promise<string[]> {
  const pointers = await readAll(join(home, CALL_LOG_INDEX), pointer, onDamaged);
  return pointers.map(({ folder }) => resolve(home, folder));
}

async function readAll<T>(folder: string, schema: z.ZodType<T>, onDamaged?: OnDamaged): Promise<T[]> {
  const values: T[] = [];
  const files = (await namesIn(folder)).filter((name) => name.endsWith('.json') && name !== SESSION_FILE);
  for (const file of files.sort()) {
    try {
      const value = await readStored(join(folder, file), schema);
      if (value) values.push(value);
    } catch (error) {
      if (!onDamaged) throw error;
      onDamaged(join(folder, file));
    }
  }
  return values;
}
