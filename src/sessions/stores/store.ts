import { setImmediate as nextTurn } from 'node:timers/promises';
import type { SessionInfo, Transcript } from '../model.js';
import { type Totals, totalsOf } from '../totals.js';

export interface Summary {
  readonly agent: string | null;
  readonly totals: Totals;
}

export interface Exchange {
  readonly system: string;
  readonly prompt: string;
  readonly reply: string | undefined;
}

/** One place that holds sessions. Reading never changes it. */
export interface Store {
  readonly path: string;
  /** Reads no messages where the layout allows, so it is quick on a store of any size. */
  readonly sessions: readonly SessionInfo[];
  transcript(session: SessionInfo): Transcript;
  /** The totals of every session, by id. */
  summarize(signal?: AbortSignal): Promise<Map<string, Summary>>;
  sessionOfCall(callId: string): string | undefined;
  /** The words of a call. Only Shardwise's own logs give them. */
  exchange?(callId: string): Promise<Exchange | undefined>;
  close?(): void;
}

export async function summarizeEach(
  sessions: readonly SessionInfo[],
  read: (session: SessionInfo) => Transcript,
  signal: AbortSignal | undefined,
): Promise<Map<string, Summary>> {
  const summaries = new Map<string, Summary>();
  for (const session of sessions) {
    signal?.throwIfAborted();
    const { agent, calls } = read(session);
    summaries.set(session.id, { agent, totals: totalsOf(calls) });
    await nextTurn();
  }
  return summaries;
}

/** For logs that are read whole. */
export function memoryStore(path: string, entries: readonly (readonly [SessionInfo, Transcript])[]): Store {
  const transcripts = new Map(entries.map(([session, transcript]) => [session.id, transcript]));
  const sessions = entries.map(([session]) => session);
  const transcript = (session: SessionInfo) => transcripts.get(session.id)!;
  return {
    path,
    sessions,
    transcript,
    summarize: (signal) => summarizeEach(sessions, transcript, signal),
    sessionOfCall: (callId) =>
      entries.find(([, { calls }]) => calls.some((call) => call.id === callId))?.[0].id,
  };
}
