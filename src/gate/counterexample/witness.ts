import type { Table } from '../../catalog/catalog.js';
import { cellText } from '../../database/columns.js';
import { StatementError } from '../../database/failures.js';
import type { SqlMode } from '../../sql/mode.js';
import { quoteName } from '../../sql/quote.js';
import { insertsOf } from './data/inserts.js';
import type { Constraints } from './data/tiny-database.js';
import type { Difference } from './judging/examiner.js';
import type { Counterexample, ResultTable } from './outcome.js';
import type { Effect } from './subjects.js';

export function counterexampleOf(
  { database, effects }: Difference,
  constraints: Constraints,
  mode: SqlMode,
): Counterexample {
  const severalSchemas = new Set(constraints.tables.map(({ schema }) => schema)).size > 1;
  const nameOf = ({ schema, name }: Table) =>
    (severalSchemas && schema ? `${quoteName(schema)}.` : '') + quoteName(name);
  const tables = [...database]
    .filter(([, rows]) => rows.length > 0)
    .map(([{ name, columns }, rows]) => ({
      name,
      columns: columns.map((column) => column.name),
      rows: rows.map((row) =>
        row.map((value, at) =>
          value && columns[at]!.type.family === 'binary'
            ? `0x${Buffer.from(value, 'latin1').toString('hex')}`
            : value,
        ),
      ),
    }));
  return {
    witness: insertsOf(database, constraints, nameOf, mode),
    tables,
    original: shown(effects[0]),
    candidate: shown(effects[1]),
  };
}

/** The tables of a write stand side by side, each row under its own table's columns. */
function shown(effect: Effect): ResultTable {
  if (effect instanceof StatementError) return { columns: [], rows: [], error: effect.message };
  return {
    columns: effect.flatMap(({ columns }) => columns.map(({ name }) => name)),
    rows: effect.flatMap((result) =>
      result.rows.map((row) =>
        effect.flatMap((each) =>
          each.columns.map((column, at) => (each === result ? cellText(row[at] ?? null, column) : '')),
        ),
      ),
    ),
  };
}
