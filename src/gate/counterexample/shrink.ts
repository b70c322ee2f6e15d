import { mapRows, sizeOf, type Constraints, type Row, type TinyDatabase } from './data/tiny-database.js';

const MOST_TRIES = 120;
const LIMIT_MS = 3000;

/** Takes rows away, many at first and then one by one, for as long as the database `shows` the difference. */
export async function shrink(
  database: TinyDatabase,
  constraints: Constraints,
  shows: (database: TinyDatabase) => Promise<boolean>,
): Promise<TinyDatabase> {
  const deadline = performance.now() + LIMIT_MS;
  let smallest = database;
  let tries = 0;
  const without = async (rows: readonly Row[]) => {
    const gone = new Set(rows);
    const smaller = constraints.enforce(mapRows(smallest, (own) => own.filter((row) => !gone.has(row))));
    const worthTrying =
      sizeOf(smaller) < sizeOf(smallest) && tries++ < MOST_TRIES && performance.now() < deadline;
    if (worthTrying && (await shows(smaller))) smallest = smaller;
  };

  for (
    let chunk = Math.ceil(sizeOf(database) / 2);
    chunk >= 1;
    chunk = chunk > 1 ? Math.ceil(chunk / 2) : 0
  ) {
    const rows = [...smallest.values()].flat();
    for (let from = 0; from < rows.length; from += chunk) await without(rows.slice(from, from + chunk));
  }
  return smallest;
}
