import { unlessRefused } from '../../database/failures.js';
import type { Session } from '../../database/session.js';
import type { Facts } from '../../facts/facts.js';

const READS_CLOCK =
  /^(NOW|CUR(DATE|TIME)|(CURRENT|UTC)_(DATE|TIME|TIMESTAMP)|LOCALTIME(STAMP)?|UNIX_TIMESTAMP)$/;

/** The last second of a month that follows a leap day, the first of a year and of a week, and an ordinary Tuesday. */
const MOMENTS = ['2024-03-31 23:59:59', '2023-01-01 00:00:00', '2025-07-15 12:30:00'];

/** Other times to try, as SQL for the `timestamp` variable: 31 days ago may be a month ago today, and not in March. */
export function otherClocksFor(statements: readonly Facts[]): string[] {
  const readsClock = statements
    .flatMap((facts) => facts.all('call'))
    .some(({ name, args }) => READS_CLOCK.test(name) && (name !== 'UNIX_TIMESTAMP' || args.length === 0));
  return readsClock ? MOMENTS.map((moment) => `UNIX_TIMESTAMP('${moment}')`) : [];
}

/** Does `work` with the sessions' clocks moved. Undefined when the server does not let them move. */
export async function atClock<Result>(
  [session, ...others]: readonly Session[],
  clock: string,
  work: () => Promise<Result>,
): Promise<Result | undefined> {
  if (!session) return work();
  const now = Number((await unlessRefused(session.query('SELECT UNIX_TIMESTAMP(NOW(6)) AS now')))?.[0]?.now);
  const isMoved = now > 0 && (await unlessRefused(session.set('timestamp', clock).then(() => true)));
  if (!isMoved) return undefined;
  try {
    return await atClock(others, clock, work);
  } finally {
    await session.set('timestamp', String(now));
  }
}
