import { basename } from 'node:path';
import * as z from 'zod';
import { UserError } from '../../support/errors.js';
import { FORMAT_VERSION } from '../../support/stored-json.js';
import { readTextFile } from '../../support/text-file.js';
import { callSchema, limitsSchema, type SessionInfo, sessionInfoSchema, type Transcript } from '../model.js';
import { parseJson, sessionRecordSchema, type Skip } from '../opencode/records.js';
import { eventSchema, readRunStream } from '../opencode/run-stream.js';
import { transcriptV1 } from '../opencode/v1.js';
import { transcriptV2 } from '../opencode/v2.js';
import { memoryStore, type Store } from './store.js';

type Entry = readonly [SessionInfo, Transcript];

const openCodeExport = z.object({ info: sessionRecordSchema, messages: z.array(z.unknown()) });

/** 1.x nests a message in `info`, beside its `parts`. 2.x writes it flat, with a `type`. */
const envelope = z.object({
  id: z.string().optional(),
  type: z.string().optional(),
  info: z.looseObject({ id: z.string().optional() }).optional(),
  parts: z.array(z.unknown()).default([]),
});

const treeExport = z.object({
  format_version: z.number().max(FORMAT_VERSION),
  sessions: z.array(
    sessionInfoSchema.extend({ limits: limitsSchema.nullable(), calls: z.array(callSchema) }),
  ),
});

export class UnknownFile extends UserError {}

/** An `opencode export` file, the lines of `opencode run --format json`, or a tree that Shardwise exported. */
export async function openFileStore(path: string, skip: Skip, encoding?: string): Promise<Store> {
  const text = await readTextFile(path, encoding);
  // A redirected export may start with OpenCode's progress line.
  const document = parseJson(text.slice(Math.max(0, text.search(/^\s*\{/m))));
  const entries = readExport(document, skip) ?? readTree(document) ?? readStream(text, basename(path), skip);
  if (entries) return memoryStore(path, entries);
  const problem = document === undefined ? 'it is empty, cut short or not JSON' : 'it has an unknown schema';
  throw new UnknownFile(
    `Cannot read ${path}: ${problem}. Give an OpenCode store, an export, or the output of opencode run --format json.`,
  );
}

function readExport(document: unknown, skip: Skip): Entry[] | undefined {
  const { data } = openCodeExport.safeParse(document);
  if (!data) return undefined;
  const session = data.info;
  const messages = data.messages.map((message, index) => {
    const { id, type = '', info, parts = [] } = envelope.safeParse(message).data ?? {};
    const messageId = info?.id ?? id ?? `${session.id}:${index + 1}`;
    return {
      id: messageId,
      type,
      updated: 0,
      data: info ?? message,
      parts: parts.map((part, at) => ({ id: `${messageId}:${at}`, updated: 0, data: part })),
    };
  });
  const read = messages.some((message) => message.type) ? transcriptV2 : transcriptV1;
  return [[session, read(session, messages, skip)]];
}

function readTree(document: unknown): Entry[] | undefined {
  return treeExport
    .safeParse(document)
    .data?.sessions.map(({ calls, limits, ...session }) => [
      session,
      { agent: session.agent, calls, limits: limits ?? undefined },
    ]);
}

function readStream(text: string, name: string, skip: Skip): Entry[] | undefined {
  const lines = text.split(/\r\n?|\n/);
  const isStream = lines.some(
    (line) => line.includes('"sessionID"') && eventSchema.safeParse(parseJson(line)).success,
  );
  return isStream ? readRunStream(lines, name, skip) : undefined;
}
