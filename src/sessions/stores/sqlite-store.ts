import { setImmediate as nextTurn } from 'node:timers/promises';
import { UserError } from '../../support/errors.js';
import type { SessionInfo, Transcript } from '../model.js';
import type { PlainCall } from '../opencode/plain-rows.js';
import type { Skip } from '../opencode/records.js';
import { isInherited, usageOf } from '../opencode/usage.js';
import { SqliteFile } from '../sqlite/file.js';
import { addCall, noTotals, type Tally, type Totals } from '../totals.js';
import { type Layout, LAYOUT_V1, LAYOUT_V2, messagesOf } from './sqlite-layouts.js';
import type { Store, Summary } from './store.js';

/** Few enough that a scan step ends between two checkpoints, and that other requests get their turn. */
const ROWS_PER_STEP = 1000;

/** An upgrade to 2.x copies sessions under the same ids and keeps the old tables, so 2.x comes first. */
export async function openSqliteStores(path: string, skip: Skip): Promise<Store[]> {
  const file = await SqliteFile.open(path);
  try {
    const tables = file.tables();
    const layouts = [LAYOUT_V2, LAYOUT_V1].filter((layout) => tables.includes(layout.sessionTable));
    // An upgrade leaves the old tables behind, and they would pass for the whole store.
    const newer = tables.find((table) => Number(/^session_v(\d+)$/.exec(table)?.[1]) > 2);
    if (newer) throw unknownSchema(path, `its sessions are in ${newer}`);
    if (layouts.length === 0) throw unknownSchema(path, 'it has no table session or session_v2');
    const stores: Store[] = [];
    for (const layout of layouts) {
      requireColumns(file, path, layout);
      const copied = new Set(stores.flatMap((store) => store.sessions.map((session) => session.id)));
      const sessions = listSessions(file, layout).filter((session) => !copied.has(session.id));
      stores.push(new SqliteStore(path, sessions, file, layout, tables.includes(layout.partTable), skip));
    }
    return stores;
  } catch (error) {
    file.close();
    throw error;
  }
}

function unknownSchema(path: string, reason: string): UserError {
  return new UserError(
    `${path} has an unknown schema: ${reason}. Shardwise reads OpenCode 1.x and 2.x stores.`,
  );
}

function requireColumns(file: SqliteFile, path: string, layout: Layout): void {
  for (const [table, required] of Object.entries(layout.requiredColumns)) {
    const columns = file.columnsOf(table);
    const missing = required.find((column) => !columns.has(column));
    if (missing) throw unknownSchema(path, `${table}.${missing} is missing`);
  }
}

function listSessions(file: SqliteFile, { sessionTable, source }: Layout): SessionInfo[] {
  const agent = file.columnsOf(sessionTable).has('agent') ? 'agent' : 'NULL';
  return file.select(
    `SELECT id, parent_id, ${agent}, title, version, directory, time_created, time_updated FROM ${sessionTable}`,
    [],
    (row) => ({
      id: row.text(0),
      parent_id: row.text(1) || null,
      agent: row.text(2) || null,
      title: row.text(3),
      source,
      version: row.text(4),
      directory: row.text(5),
      created: row.number(6),
      updated: row.number(7),
    }),
  );
}

interface RunningSummary {
  readonly session: SessionInfo;
  readonly totals: Totals;
  /** The rows that are not plain calls. */
  readonly unusual: number[];
  agent: string | null;
}

class SqliteStore implements Store {
  constructor(
    readonly path: string,
    readonly sessions: readonly SessionInfo[],
    private readonly file: SqliteFile,
    private readonly layout: Layout,
    private readonly hasParts: boolean,
    private readonly skip: Skip,
  ) {}

  transcript(session: SessionInfo): Transcript {
    const { messageTable, messageOrder } = this.layout;
    const sql = `SELECT rowid FROM ${messageTable} WHERE session_id = ? ORDER BY ${messageOrder}`;
    const rowIds = this.file.select(sql, [session.id], (row) => row.number(0));
    return this.read(session, rowIds, this.hasParts);
  }

  /** One pass over the message table. The session rows' own totals have no peaks, and count forks twice. */
  async summarize(signal?: AbortSignal): Promise<Map<string, Summary>> {
    const summaries = new Map<string, RunningSummary>(
      this.sessions.map((session) => [session.id, { session, totals: noTotals(), unusual: [], agent: null }]),
    );
    for await (const rows of this.scan(signal)) {
      for (const { rowId, sessionId, call } of rows) {
        const summary = summaries.get(sessionId);
        if (!summary || call === null) continue;
        if (call) addCall(summary.totals, tallyOf(call, summary.session));
        else summary.unusual.push(rowId);
        summary.agent ??= call?.agent ?? null;
      }
    }
    for (const summary of summaries.values()) {
      if (summary.unusual.length === 0) continue;
      const { agent, calls } = this.read(summary.session, summary.unusual, false);
      for (const call of calls) addCall(summary.totals, call);
      summary.agent ??= agent;
    }
    return summaries;
  }

  sessionOfCall(callId: string): string | undefined {
    const sql = `SELECT session_id FROM ${this.layout.messageTable} WHERE id = ?`;
    return this.file.select(sql, [callId], (row) => row.text(0))[0];
  }

  close(): void {
    this.file.close();
  }

  private read(session: SessionInfo, rowIds: readonly number[], withParts: boolean): Transcript {
    return this.layout.transcript(session, messagesOf(this.file, this.layout, rowIds, withParts), this.skip);
  }

  private async *scan(signal: AbortSignal | undefined) {
    const { layout } = this;
    const sql = `SELECT rowid, session_id, ${layout.scanColumns} FROM ${layout.messageTable}
      WHERE rowid > ? ORDER BY rowid LIMIT ${ROWS_PER_STEP}`;
    for (let after: number | undefined = 0; after !== undefined && this.sessions.length > 0;) {
      signal?.throwIfAborted();
      const rows = this.file.select(sql, [after], (row) => ({
        rowId: row.number(0),
        sessionId: row.text(1),
        call: layout.plainCall(row),
      }));
      yield rows;
      after = rows.at(-1)?.rowId as number | undefined;
      await nextTurn();
    }
  }
}

function tallyOf({ started, cost, tokens }: PlainCall, session: SessionInfo): Tally {
  // A plain row with no total was written by 2.x, whatever version started its session.
  const usage = usageOf(tokens, 'finished', tokens.total ? session.version : '2');
  return { kind: 'call', ending: 'finished', inherited: isInherited(started, session), usage, cost };
}
