import type { Definition } from '../../database/definitions.js';
import { StatementError, unlessRefused } from '../../database/failures.js';
import { rollbackObstacle } from '../../database/sandbox/rollback-safety.js';
import type { Sandbox } from '../../database/sandbox/sandbox.js';
import type { Session } from '../../database/session.js';
import { sideEffectOf } from '../../database/side-effects.js';
import { readSize } from '../../database/statistics.js';
import { readTableShape, type TableShape } from '../../database/table-shapes.js';
import type { Statement } from '../../sql/tree.js';
import { isQuery } from '../../sql/walk.js';
import type { Localized } from '../../support/language.js';
import { standInsOf } from '../compare/stand-in.js';
import { assignedColumns, writeTargetsOf } from '../compare/write-targets.js';
import type { Method } from '../measurements.js';
import { DirectSubject, StandInSubject } from './reads.js';
import { RolledBackSubject } from './rolled-back.js';
import type { Subject } from './subject.js';

export interface Situation {
  /** Read-only. */
  readonly session: Session;
  readonly statement: Statement;
  readonly definitions: readonly Definition[];
}

export interface Choice {
  readonly method: Method;
  readonly subject?: Subject;
  /** Why no more direct method is used. */
  readonly reason?: Localized | undefined;
}

/** Past this, reading a table back after each write costs more than it tells. */
const LARGE_TABLE_ROWS = 1_000_000;

const NOT_A_SANDBOX: Localized = {
  en: 'The connection is not a sandbox, so the write is compared and timed as a SELECT of what it would write.',
  zh: '该连接不是沙箱，因此以查询其将写入内容的 SELECT 来比较和计时。',
};
const PLACEHOLDERS: Localized = {
  en: 'It has placeholders with no values.',
  zh: '该语句含有未赋值的占位符。',
};

/** Why a statement must not be run at all. */
export async function reasonNotToRun(
  { session, definitions }: Situation,
  statement: Statement,
): Promise<Localized | undefined> {
  return statement.placeholders.length > 0 ? PLACEHOLDERS : sideEffectOf(session, statement, definitions);
}

/** The stored tables of a write. A SELECT needs none. */
export async function readShapes({ session, statement, definitions }: Situation): Promise<TableShape[]> {
  const shapes: TableShape[] = [];
  for (const table of isQuery(statement.root) ? [] : definitions) {
    if (table.kind === 'table') shapes.push(await readTableShape(session, table));
  }
  return shapes;
}

/** The most direct way to run a statement that leaves the database as it was. */
export async function chooseSubject(
  situation: Situation,
  shapes: readonly TableShape[],
  sandbox?: Sandbox,
): Promise<Choice> {
  const { session, statement } = situation;
  const { root } = statement;
  const refusal = await reasonNotToRun(situation, statement);
  if (refusal) return { method: 'explain_only', reason: refusal };
  if (isQuery(root)) return { method: 'direct', subject: new DirectSubject(session, statement) };

  const effect = standInsOf(statement, shapes, session.environment);
  const requireStandIns = (write: Statement) => {
    const found = standInsOf(write, shapes, session.environment);
    if ('refusal' in found) throw new StatementError(found.refusal.en);
    return found.standIns;
  };
  const standIn = 'refusal' in effect ? undefined : new StandInSubject(session, statement, requireStandIns);

  const targets = writeTargetsOf(root, shapes);
  let obstacle = sandbox ? undefined : NOT_A_SANDBOX;
  if (sandbox && targets) {
    let large = false;
    for (const target of targets) {
      const assigns = root.kind === 'insert' ? 'all' : assignedColumns(target);
      obstacle ??= await rollbackObstacle(sandbox.session, { ...target.table, assigns });
      large ||= ((await unlessRefused(readSize(session, target.table)))?.rows ?? 0) > LARGE_TABLE_ROWS;
    }
    const options = { original: statement, tables: targets.map(({ table }) => table), standIn, large };
    if (!obstacle) return { method: 'rolled_back', subject: new RolledBackSubject(sandbox, options) };
  }
  if ('refusal' in effect) return { method: 'explain_only', reason: effect.refusal };
  return { method: 'stand_in', subject: standIn, reason: obstacle };
}
