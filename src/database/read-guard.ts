import { wordsOf } from '../engines/words.js';
import { UserError } from '../support/errors.js';

const READS = /^(SET STATEMENT .*? FOR )?(\( )*(SELECT|WITH|TABLE|VALUES|SHOW|EXPLAIN|VEXPLAIN PLAN)\b/;
const WRITES_A_FILE = /\bINTO (OUTFILE|DUMPFILE)\b/;

/**
 * The last check before a statement leaves on a plain connection. The read-only transaction stops changes
 * to tables; this stops what it lets through, such as SET GLOBAL, CALL and INTO OUTFILE.
 */
export function assertOnlyReads(sql: string): void {
  const words = wordsOf(sql);
  if (!READS.test(words) || WRITES_A_FILE.test(words)) {
    throw new UserError('Only statements that read may run on a connection that is not a sandbox.');
  }
}
