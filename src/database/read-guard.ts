import { isTrivia, tokenize, type Token } from '../sql/lexer.js';
import type { SqlMode } from '../sql/mode.js';
import { UserError } from '../support/errors.js';

const SETTINGS = /^SET STATEMENT .*? FOR /;
const EXPLAINS = /^(EXPLAIN|VEXPLAIN PLAN) (?!(FORMAT = \w* )?(ANALYZE|EXECUTE)\b)/;
const READS = /^(\( )*(SELECT|WITH|TABLE|VALUES|SHOW)\b/;
/** What may follow the last parenthesis of a WITH clause. */
const WRITES_AFTER_WITH = /\) (UPDATE|DELETE|INSERT|REPLACE)\b/;
const FILE = /OUTFILE|DUMPFILE/i;

/**
 * The last check before a statement leaves on a plain connection. The read-only transaction stops changes
 * to tables; this stops what it lets through, such as SET GLOBAL, CALL and INTO OUTFILE.
 */
export function assertOnlyReads(sql: string, mode: SqlMode, onlyExplains: boolean): void {
  const tokens = tokenize(sql, mode);
  const words = wordsOf(tokens).replace(SETTINGS, '');
  // A server that skips an executable comment reads what follows it differently than we do.
  const writesFile = tokens.some(({ kind }) => kind === 'executable')
    ? FILE.test(sql)
    : /\bINTO (OUTFILE|DUMPFILE)\b/.test(words);
  const reads =
    EXPLAINS.test(words) || (!onlyExplains && READS.test(words) && !WRITES_AFTER_WITH.test(words));
  if (!reads || writesFile) {
    throw new UserError('Only statements that read may run on a connection that is not a sandbox.');
  }
}

/** Words in upper case and symbols, one space apart. Names in quotes and values are left empty. */
export function wordsOf(tokens: readonly Token[]): string {
  return tokens.flatMap((token) => (isTrivia(token) ? [] : token.key)).join(' ');
}
