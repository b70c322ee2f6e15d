import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { SessionInfo } from '../model.js';
import {
  checked,
  parseJson,
  sessionRecordSchema,
  type Skip,
  type StoredRecord,
} from '../opencode/records.js';
import { type MessageV1, transcriptV1 } from '../opencode/v1.js';
import { type Store, summarizeEach } from './store.js';

/** The `storage` folder of OpenCode 1.1 and earlier, with a file for each session, message and part. */
export function openJsonStore(path: string, skip: Skip): Store {
  const sessions = readdirSync(join(path, 'session'), { withFileTypes: true })
    .filter((project) => project.isDirectory())
    .flatMap((project) => [...recordsIn(join(path, 'session', project.name))])
    .flatMap((record) => checked(record, sessionRecordSchema, skip) ?? []);

  // An id comes from a file's contents, and must not lead out of the store.
  const messageFolder = (session: SessionInfo) => join(path, 'message', basename(session.id));

  function* messagesOf(session: SessionInfo, withParts: boolean): Generator<MessageV1> {
    // Ids hold a time that wraps around every two years, so their order is not enough.
    const messages = [...recordsIn(messageFolder(session))].sort((a, b) => createdOf(a) - createdOf(b));
    for (const message of messages) {
      yield { ...message, parts: withParts ? [...recordsIn(join(path, 'part', message.id))] : [] };
    }
  }

  return {
    path,
    sessions,
    transcript: (session) => transcriptV1(session, messagesOf(session, true), skip),
    // Parts are most of the files, and totals need none of them.
    summarize: (signal) =>
      summarizeEach(sessions, (session) => transcriptV1(session, messagesOf(session, false), skip), signal),
    sessionOfCall: (callId) =>
      sessions.find((session) => existsSync(join(messageFolder(session), `${basename(callId)}.json`)))?.id,
  };
}

function* recordsIn(folder: string): Generator<StoredRecord> {
  if (!existsSync(folder)) return;
  for (const name of readdirSync(folder).sort()) {
    if (!name.endsWith('.json') || name.startsWith('.')) continue;
    const file = join(folder, name);
    // OpenCode may remove a file while we list them.
    if (!statSync(file, { throwIfNoEntry: false })?.isFile()) continue;
    yield { id: basename(name, '.json'), updated: 0, data: parseJson(readFileSync(file, 'utf8')) };
  }
}

function createdOf({ data }: StoredRecord): number {
  return Number((data as { time?: { created?: unknown } } | null | undefined)?.time?.created) || 0;
}
