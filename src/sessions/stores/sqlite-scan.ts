import { setImmediate as nextTurn } from 'node:timers/promises';
import type { SessionInfo } from '../model.js';
import type { PlainCall } from '../opencode/plain-rows.js';
import { isInherited, usageOf } from '../opencode/usage.js';
import type { SqliteFile } from '../sqlite/file.js';
import type { Row } from '../sqlite/row.js';
import { addCall, noTotals, type Tally, type Totals } from '../totals.js';
import type { Layout } from './sqlite-layouts.js';

/** Few enough that a step ends between two checkpoints, and that other requests get their turn. */
const ROWS_PER_STEP = 4000;

/** Neighbouring rows of one session. */
interface Run {
  readonly sessionId: string;
  /** Undefined for one that is not asked for. */
  readonly session: SessionInfo | undefined;
  /** Of the plain calls. */
  readonly totals: Totals;
  /** The rows that must be parsed in full. */
  readonly unusual: number[];
  /** Its first plain call, which names the agent. */
  firstCall?: number;
  lastRow: number;
}

/** One pass over the message table, in the order that it lies in the file. */
export async function* scanMessages(
  file: SqliteFile,
  layout: Layout,
  sessions: readonly SessionInfo[],
  signal: AbortSignal | undefined,
): AsyncGenerator<Run[]> {
  if (sessions.length === 0) return;
  const byId = new Map(sessions.map((session) => [session.id, session]));
  const sql = `SELECT rowid, session_id, ${layout.scanColumns} FROM ${layout.messageTable}
    WHERE rowid > ? ORDER BY rowid LIMIT ${ROWS_PER_STEP}`;

  function add(runs: Run[], row: Row): void {
    let run = runs.at(-1);
    if (!run || !row.equals(1, run.sessionId)) {
      const sessionId = row.text(1);
      run = { sessionId, session: byId.get(sessionId), totals: noTotals(), unusual: [], lastRow: 0 };
      runs.push(run);
    }
    run.lastRow = row.number(0);
    if (!run.session) return;
    const call = layout.plainCall(row);
    if (call === undefined) run.unusual.push(run.lastRow);
    if (!call) return;
    addCall(run.totals, tallyOf(call, run.session));
    run.firstCall ??= run.lastRow;
  }

  for (let after = 0; ; await nextTurn()) {
    signal?.throwIfAborted();
    const runs = file.collect(sql, [after], add);
    if (runs.length === 0) return;
    yield runs;
    after = runs.at(-1)!.lastRow;
  }
}

function tallyOf({ started, cost, tokens }: PlainCall, session: SessionInfo): Tally {
  // A plain row with no total was written by 2.x, whatever version started its session.
  const usage = usageOf(tokens, 'finished', tokens.total ? session.version : '2');
  return { kind: 'call', ending: 'finished', inherited: isInherited(started, session), usage, cost };
}
