import {
  type LoggedCall,
  type LoggedSession,
  readLoggedCalls,
  readLoggedSession,
} from '../../models/call-log.js';
import type { Call, Ending, SessionInfo, Transcript } from '../model.js';
import type { Skip } from '../opencode/records.js';
import { memoryStore, type Store } from './store.js';

type ErrorKind = NonNullable<LoggedCall['error']>['kind'];

const ENDINGS: Partial<Record<ErrorKind, Ending>> = {
  stalled: 'timed_out',
  overflow: 'too_long',
  aborted: 'aborted',
};

/** Shardwise's own calls. Each has no history, so each is a child session with that one call. */
export async function openCallLogStore(folder: string, skip: Skip): Promise<Store> {
  const logged = await readLoggedSession(folder).catch(() => skip(folder));
  if (!logged) return memoryStore(folder, []);
  const children = (await readLoggedCalls(folder, skip))
    .filter((call) => call.error?.kind !== 'withheld')
    .map((call) => childOf(call, logged));
  const parent = infoOf(logged, null, logged.title, logged.started_at);
  for (const [child] of children) parent.updated = Math.max(parent.updated, child.updated);

  return {
    ...memoryStore(folder, [[parent, { agent: logged.agent, calls: [] }], ...children]),
    // Read again on demand, since a list of every log must not hold every prompt.
    async exchange(callId) {
      const call = (await readLoggedCalls(folder, skip)).find(({ id }) => id === callId);
      return call && { system: call.system, prompt: call.prompt, reply: call.reply };
    },
  };
}

function childOf(logged: LoggedCall, parent: LoggedSession): [SessionInfo, Transcript] {
  const call = callOf(logged);
  const limits = { context: logged.context_tokens, output: logged.max_output_tokens };
  return [
    infoOf(logged, parent.id, logged.agent, call.updated),
    { agent: logged.agent, calls: [call], limits },
  ];
}

function infoOf(
  logged: LoggedSession | LoggedCall,
  parentId: string | null,
  title: string,
  updated: number,
): SessionInfo {
  const { id, agent, started_at: created } = logged;
  return {
    id,
    parent_id: parentId,
    agent,
    title,
    source: 'shardwise',
    version: '',
    directory: '',
    created,
    updated,
  };
}

function callOf({ id, model, started_at, finished_at, usage, error }: LoggedCall): Call {
  const ending = finished_at === undefined ? 'open' : 'finished';
  return {
    id,
    kind: 'call',
    model,
    started: started_at,
    updated: finished_at ?? started_at,
    ending: error ? (ENDINGS[error.kind] ?? 'failed') : ending,
    error: error?.message,
    retried: false,
    inherited: false,
    usage: usage ?? null,
    cost: 0,
    tools: [],
    user_characters: 0,
  };
}
