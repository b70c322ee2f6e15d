import { sumBy } from 'es-toolkit';
import { unlessRefused } from './failures.js';
import type { Session } from './session.js';

/** Does `work` and counts the rows that the server asked its storage engines for. A proxy may not tell. */
export async function countingRows<T>(
  session: Session,
  work: () => Promise<T>,
): Promise<[T, number | undefined]> {
  const first = await reads(session);
  const before = await reads(session);
  const result = await work();
  const after = await reads(session);
  if (first === undefined || before === undefined || after === undefined) return [result, undefined];
  // Reading the counters moves them too.
  return [result, Math.max(0, after - before - (before - first))];
}

async function reads(session: Session): Promise<number | undefined> {
  const rows = await unlessRefused(session.query("SHOW SESSION STATUS LIKE 'Handler_read%'"));
  return rows?.length ? sumBy(rows, ({ Value }) => Number(Value)) : undefined;
}
