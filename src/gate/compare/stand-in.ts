import type { RawRow } from '../../database/columns.js';
import type { Environment } from '../../database/environment.js';
import type { TableShape } from '../../database/table-shapes.js';
import type { Target } from '../../engines/engine.js';
import { isAtLeast } from '../../engines/standard.js';
import { backquote } from '../../sql/quote.js';
import type { Delete, Span, Statement, Update } from '../../sql/tree.js';
import { isQuery, ownNodes } from '../../sql/walk.js';
import type { Localized } from '../../support/language.js';
import type { ExpectationOptions } from './expectation.js';
import { newValuesOf } from './new-values.js';
import { aliasOf, assignedColumns, writeTargetsOf, type WriteTarget } from './write-targets.js';

/** A SELECT of what a write would do to one table, and how to read its rows. */
export interface StandIn {
  readonly sql: string;
  readonly options: ExpectationOptions;
}

type StandIns = { readonly standIns: readonly StandIn[] } | { readonly refusal: Localized };

const NOT_A_TABLE: Localized = {
  en: 'It writes through a view or to one table under two names, so its effect cannot be read as a SELECT.',
  zh: '该语句通过视图写入，或以两个别名写入同一张表，其效果无法用 SELECT 表示。',
};
const OPEN_ORDER: Localized = {
  en: 'One assignment reads a column that another sets, in a way that a SELECT cannot follow.',
  zh: '某个赋值读取了另一赋值所设置的列，SELECT 无法等价表示。',
};

const WITHOUT_SEMIJOINS = "optimizer_switch='semijoin=off,materialization=off'";

/**
 * An UPDATE, DELETE or INSERT … SELECT as one SELECT for each table that it writes. For an UPDATE or DELETE
 * that is each row once, whole, followed by its new values.
 */
export function standInsOf(
  statement: Statement,
  tables: readonly TableShape[],
  server: Pick<Environment, 'target' | 'sqlMode'>,
): StandIns {
  const { root, text } = statement;
  if (isQuery(root)) throw new Error('A SELECT needs no stand-in.');
  if (root.kind === 'insert') {
    const sql = text.slice(0, root.start) + text.slice(root.query.start, root.query.end);
    return { standIns: [{ sql, options: { numbersByValue: true } }] };
  }
  const targets = writeTargetsOf(root, tables);
  if (!targets) return { refusal: NOT_A_TABLE };
  const simultaneous = server.sqlMode.includes('SIMULTANEOUS_ASSIGNMENT');
  const standIns: StandIn[] = [];
  for (const target of targets) {
    const values =
      root.kind === 'update'
        ? newValuesOf(target, { text, update: root, tables, targets, simultaneous })
        : new Map<string, string>();
    if (!values) return { refusal: OPEN_ORDER };
    const newValues = assignedColumns(target).map((name, at) => `${values.get(name)} AS new_value_${at}_`);
    standIns.push({
      sql: selectOf(statement, root, target, newValues, server.target),
      options: { numbersByValue: true, writes: true, leavesOut: changesNothing(target) },
    });
  }
  return { standIns };
}

function selectOf(
  { text, settings }: Statement,
  root: Update | Delete,
  { ref, table }: WriteTarget,
  newValues: readonly string[],
  server: Target,
): string {
  const slice = (span: Span | undefined) => (span ? text.slice(span.start, span.end) : '');
  const old = table.columns.map(({ name }) => `${backquote(aliasOf(ref).text)}.${backquote(name)}`);
  // With no key, rows that are alike cannot be told from one row joined twice. They share one fate, so one will do.
  const once = root.from.kind === 'join' || (!table.keyed && !root.limit);
  const exact = table.keyed ? [] : old.map((column, at) => `MD5(${column}) AS exact_${at}_`);

  const syntax = lacksSemijoins(root, server) ? server.engine.settings?.syntax : undefined;
  const prefix =
    syntax === 'set_statement' && settings.length === 0 ? `SET STATEMENT ${WITHOUT_SEMIJOINS} FOR ` : '';
  const hint =
    syntax === 'set_var'
      ? `/*+ SET_VAR(${WITHOUT_SEMIJOINS}) ${slice(root.hint).slice(3) || '*/'}`
      : slice(root.hint);
  return [
    `${prefix}${text.slice(0, root.keyword.start)}SELECT`,
    hint,
    once ? 'DISTINCT' : '',
    [...old, ...newValues, ...exact].join(', '),
    `FROM ${slice(root.from)}`,
    slice(root.clauses.where),
    root.limit ? `${slice(root.clauses.orderBy)} ${slice(root.limit)}` : '',
  ]
    .filter(Boolean)
    .join(' ');
}

/** Servers plan the subqueries of a single-table write less well than a SELECT's. Its stand-in must not do better. */
function lacksSemijoins(root: Update | Delete, { engine, version }: Target): boolean {
  const tests = root.where && ownNodes(root.where).some(({ kind }) => /inQuery|quantified|exists/.test(kind));
  if (!tests || root.from.kind === 'join' || (root.kind === 'delete' && root.targets.length > 0))
    return false;
  if (engine.settings?.syntax === 'set_statement') return !isAtLeast(version, '11.1.0');
  return !isAtLeast(version, '8.0.21') || root.orderBy.length > 0 || root.limit !== undefined;
}

/** A row that an outer join made up, or one that already holds its new values and fires no trigger. */
function changesNothing(target: WriteTarget): (row: RawRow) => boolean {
  const { columns, keyed, hasTriggers } = target.table;
  const positions = assignedColumns(target).map((key) =>
    columns.findIndex(({ name }) => name.toLowerCase() === key),
  );
  return (row) => {
    if (keyed && columns.every((_, at) => row[at] === null)) return true;
    const keeps = (position: number, at: number) => {
      const [before, after] = [row[position], row[columns.length + at]];
      return before && after ? before.equals(after) : before === after;
    };
    return !hasTriggers && positions.length > 0 && positions.every(keeps);
  };
}
