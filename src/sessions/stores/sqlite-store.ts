import { UserError } from '../../support/errors.js';
import type { SessionInfo, Transcript } from '../model.js';
import type { Skip } from '../opencode/records.js';
import { SqliteFile } from '../sqlite/file.js';
import { mergeTotals, type Totals, totalsOf } from '../totals.js';
import { type Layout, LAYOUT_V1, LAYOUT_V2, messagesOf } from './sqlite-layouts.js';
import { scanMessages } from './sqlite-scan.js';
import type { Store, Summary } from './store.js';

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

  /** The session rows' own totals will not do: they have no peaks, and count forks twice. */
  async summarize(signal?: AbortSignal): Promise<Map<string, Summary>> {
    const summaries = new Map<string, Summary>();
    const add = ({ id }: SessionInfo, agent: string | null, totals: Totals) => {
      const known = summaries.get(id);
      summaries.set(id, {
        agent: known?.agent ?? agent,
        totals: known ? mergeTotals(known.totals, totals) : totals,
      });
    };
    for await (const runs of scanMessages(this.file, this.layout, this.sessions, signal)) {
      for (const { session, totals, unusual, firstCall } of runs) {
        if (!session) continue;
        // Older versions name the agent only in messages.
        const needsAgent = firstCall !== undefined && !session.agent && !summaries.get(session.id)?.agent;
        add(session, needsAgent ? this.read(session, [firstCall], false).agent : null, totals);
        if (unusual.length === 0) continue;
        const parsed = this.read(session, unusual, false);
        add(session, parsed.agent, totalsOf(parsed.calls));
      }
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
}
