import { chunk } from 'es-toolkit';
import type { SessionInfo, Transcript } from '../model.js';
import {
  HEAD_BYTES,
  isPlainUserV1,
  type PlainCall,
  plainCallV1,
  plainCallV2,
  TAIL_BYTES,
} from '../opencode/plain-rows.js';
import { parseJson, type Skip, type StoredRecord } from '../opencode/records.js';
import { transcriptV1 } from '../opencode/v1.js';
import { transcriptV2 } from '../opencode/v2.js';
import type { Row } from '../sqlite/row.js';
import type { SqliteFile } from '../sqlite/file.js';

/** Messages are read this many at a time, since each may hold megabytes of tool output. */
const MESSAGES_PER_QUERY = 100;

interface Message extends StoredRecord {
  readonly type: string;
  readonly parts: StoredRecord[];
}

/** The tables of one generation of OpenCode. No other table is ever named in a query. */
export interface Layout {
  readonly source: SessionInfo['source'];
  readonly sessionTable: string;
  readonly messageTable: string;
  readonly requiredColumns: Readonly<Record<string, readonly string[]>>;
  readonly messageOrder: string;
  /** The expression for a message's type, where that is not inside its data. */
  readonly messageType: string;
  readonly partTable: string;
  readonly partsQuery: string;
  /** What `plainCall` reads, from column 2 on. */
  readonly scanColumns: string;
  /** Null for a row that is no call, and undefined for one that must be parsed in full. */
  plainCall(row: Row): PlainCall | null | undefined;
  transcript(session: SessionInfo, messages: Iterable<Message>, skip: Skip): Transcript;
}

const IN_LIST = 'IN (SELECT value FROM json_each(?))';
const SESSION_COLUMNS = ['id', 'parent_id', 'title', 'version', 'directory', 'time_created', 'time_updated'];
const RECORD_COLUMNS = ['id', 'session_id', 'time_created', 'time_updated', 'data'];

export const LAYOUT_V1: Layout = {
  source: 'opencode-1',
  sessionTable: 'session',
  messageTable: 'message',
  requiredColumns: {
    session: SESSION_COLUMNS,
    message: RECORD_COLUMNS,
    part: [...RECORD_COLUMNS, 'message_id'],
  },
  messageOrder: 'time_created, id',
  messageType: "''",
  partTable: 'part',
  partsQuery: `SELECT id, time_updated, data, message_id FROM part WHERE message_id ${IN_LIST}
    ORDER BY message_id, id`,
  scanColumns: 'data',
  plainCall(row) {
    const json = row.ascii(2);
    return plainCallV1(json) ?? (isPlainUserV1(json) ? null : undefined);
  },
  transcript: transcriptV1,
};

export const LAYOUT_V2: Layout = {
  source: 'opencode-2',
  sessionTable: 'session_v2',
  messageTable: 'session_message',
  requiredColumns: { session_v2: SESSION_COLUMNS, session_message: [...RECORD_COLUMNS, 'type', 'seq'] },
  messageOrder: 'seq',
  messageType: 'm.type',
  partTable: 'session_part',
  partsQuery: `SELECT message_id || ':' || ordinal, time_updated, data, message_id FROM session_part
    WHERE message_id ${IN_LIST} ORDER BY message_id, ordinal`,
  scanColumns: "CASE type WHEN 'assistant' THEN 1 WHEN 'compaction' THEN 2 ELSE 0 END, data",
  plainCall(row) {
    const type = row.number(2);
    if (type === 0) return null;
    return type === 1 ? plainCallV2(row.ascii(3, 0, HEAD_BYTES), row.ascii(3, -TAIL_BYTES)) : undefined;
  },
  transcript: transcriptV2,
};

/** The messages of these rows, in the order given. */
export function* messagesOf(
  file: SqliteFile,
  layout: Layout,
  rowIds: readonly number[],
  withParts: boolean,
): Generator<Message> {
  // CROSS JOIN keeps the list as the outer loop, so its order needs no sort of the rows.
  const sql = `SELECT m.id, time_updated, data, ${layout.messageType}
    FROM json_each(?) wanted CROSS JOIN ${layout.messageTable} m ON m.rowid = wanted.value`;
  for (const batch of chunk(rowIds, MESSAGES_PER_QUERY)) {
    const messages = file.select(sql, [JSON.stringify(batch)], (row): Message => {
      const { id, updated, data } = recordOf(row);
      return { id, updated, data, type: row.text(3), parts: [] };
    });
    if (withParts) {
      const byId = new Map(messages.map((message) => [message.id, message]));
      const ids = JSON.stringify([...byId.keys()]);
      const parts = file.select(layout.partsQuery, [ids], (row) => [row.text(3), recordOf(row)] as const);
      for (const [messageId, part] of parts) byId.get(messageId)!.parts.push(part);
    }
    yield* messages;
  }
}

function recordOf(row: Row): StoredRecord {
  return { id: row.text(0), updated: row.number(1), data: parseJson(row.text(2)) };
}
