import type { Column } from '../../../catalog/catalog.js';
import { mapRows, sizeOf, type Row, type TinyDatabase } from '../data/tiny-database.js';
import { fit, isNumber } from '../data/values.js';

const MOST_TRIES = 150;
const LIMIT_MS = 3000;
const PLAIN = /^(\d{1,2}|[a-z])$/;
/** A larger witness is there for its size, and nobody reads its values. */
const READABLE_ROWS = 12;

/**
 * Takes rows away, many at first and then one by one, and then makes odd values plain, for as long as the database
 * `shows` the difference. `valid` drops the rows that a change leaves in breach of a constraint.
 */
export async function shrink(
  database: TinyDatabase,
  valid: (database: TinyDatabase, valuesChanged: boolean) => Promise<TinyDatabase>,
  shows: (database: TinyDatabase) => Promise<boolean>,
): Promise<TinyDatabase> {
  const deadline = performance.now() + LIMIT_MS;
  let best = database;
  let tries = 0;
  const attempt = async (next: TinyDatabase) => {
    if (tries++ < MOST_TRIES && performance.now() < deadline && (await shows(next))) best = next;
  };

  for (
    let chunk = Math.ceil(sizeOf(database) / 2);
    chunk >= 1;
    chunk = chunk > 1 ? Math.ceil(chunk / 2) : 0
  ) {
    const rows = [...best.values()].flat();
    for (let from = 0; from < rows.length; from += chunk) {
      const gone = new Set<Row>(rows.slice(from, from + chunk));
      const smaller = await valid(
        mapRows(best, (own) => own.filter((row) => !gone.has(row))),
        false,
      );
      if (sizeOf(smaller) < sizeOf(best)) await attempt(smaller);
    }
  }

  for (const { column, value } of sizeOf(best) <= READABLE_ROWS ? oddValuesOf(best) : []) {
    const present = new Set([...best.values()].flat(2));
    const choices = [...(isNumber(column.type) || /^-?\d+$/.test(value) ? '123456789' : 'abcdefghi')];
    const plain = choices.find((choice) => !present.has(choice)) ?? value;
    const replaced = mapRows(best, (rows, { columns }) =>
      rows.map((row) => row.map((old, at) => (old === value ? (fit(columns[at]!, plain) ?? old) : old))),
    );
    if (plain !== value) await attempt(await valid(replaced, true));
  }
  return best;
}

function oddValuesOf(database: TinyDatabase): { column: Column; value: string }[] {
  const cells = [...database].flatMap(([{ columns }, rows]) =>
    rows.flatMap((row) =>
      columns.flatMap((column, at) => {
        const value = row[at];
        const free = !column.generated && (isNumber(column.type) || column.type.family === 'text');
        return free && typeof value === 'string' && !PLAIN.test(value)
          ? [[value, { column, value }] as const]
          : [];
      }),
    ),
  );
  return [...new Map(cells).values()];
}
