import { type Verification, verify, type VerifyRequest } from '../../gate/counterexample/verify.js';
import { quoteName, quoteString } from '../../sql/quote.js';
import type { Statement } from '../statements/statement.js';
import type { Job } from '../worker/job.js';

type Input = Omit<VerifyRequest, 'original' | 'signal' | 'progress'> & { readonly original: Statement };

/** Both statements run as the original's file would have them run. */
export function compare({ original, candidate, ...rest }: Input, { signal }: Job): Promise<Verification> {
  const { database, sqlMode, timeZone, variables = {} } = original;
  const session = [
    database !== undefined && `USE ${quoteName(database)}`,
    sqlMode !== undefined && `SET sql_mode = ${quoteString(sqlMode)}`,
    timeZone !== undefined && `SET time_zone = ${quoteString(timeZone)}`,
    ...Object.entries(variables).map(([name, literal]) => `SET ${name} = ${literal}`),
  ];
  const script = (sql: string) => [...session.filter(Boolean), sql].join(';\n');
  return verify({ ...rest, original: script(original.text), candidate: script(candidate), signal });
}
