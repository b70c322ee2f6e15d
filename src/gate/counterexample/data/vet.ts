import type { Table } from '../../../catalog/catalog.js';
import { backquote } from '../../../sql/quote.js';
import { checksOf } from '../aim/aim.js';
import type { Shadows } from '../stages/shadows.js';
import { foldText } from '../../compare/row-hash.js';
import { mapRows, type Constraints, type Row, type TinyDatabase } from './tiny-database.js';
import { fit } from './values.js';

/** Has the server fill in generated columns, and drops the rows that break a CHECK or a functional unique key. */
export async function vet(
  databases: readonly TinyDatabase[],
  constraints: Constraints,
  shadows: Shadows,
): Promise<readonly TinyDatabase[]> {
  let vetted = databases;
  for (const table of constraints.tables) {
    const change = async (
      expressions: readonly string[],
      use: (answers: Row[], rows: readonly Row[]) => Row[],
    ) => {
      const rows = vetted.flatMap((database) => database.get(table) ?? []);
      const answers = await shadows.evaluate(table.columns, rows, expressions);
      vetted = vetted.map((database) =>
        mapRows(database, (own, each) =>
          each === table ? use(answers.splice(0, own.length) as Row[], own) : own,
        ),
      );
    };

    for (const [position, column] of table.columns.entries()) {
      if (!column.generated) continue;
      await change([shadows.asStored(column.generated.expression, column.type)], (answers, rows) =>
        rows.flatMap((row, at) => {
          const answer = answers[at]?.[0];
          const value = typeof answer === 'string' ? fit(column, answer) : answer;
          return value === undefined || (value === null && !column.nullable)
            ? []
            : [row.with(position, value)];
        }),
      );
    }
    const checks = checksOf(table).map((condition) => `(${condition}) IS NOT FALSE`);
    if (checks.length > 0)
      await change([checks.join(' AND ')], (answers, rows) =>
        rows.filter((_, at) => answers[at]?.[0] === '1'),
      );
    for (const key of functionalKeys(table)) {
      await change(key, (answers, rows) => {
        const seen = new Set<string>();
        return rows.filter((_, at) => {
          const parts = answers[at];
          return (
            parts &&
            (parts.includes(null) ||
              seen.size < seen.add(JSON.stringify(parts.map((part) => foldText(part!)))).size)
          );
        });
      });
    }
  }
  return vetted === databases ? databases : vetted.map((database) => constraints.enforce(database));
}

function functionalKeys({ indexes }: Table): string[][] {
  return indexes
    .filter(({ kind, parts }) => kind === 'unique' && parts.some(({ expression }) => expression))
    .map(({ parts }) => parts.map(({ column = '', expression }) => expression ?? backquote(column)));
}
