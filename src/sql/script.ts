import { UserError } from '../support/errors.js';
import { blankClientText } from './client-text.js';
import { Scanner, type Token } from './lexer.js';
import { lineBreaksIn } from './line-breaks.js';
import { DEFAULT_MODE, sqlModeOf, type SqlMode } from './mode.js';
import { readPiece, type Piece } from './piece.js';
import { sessionAfter, variablesNamed, type SessionState } from './session-state.js';
import type { Span } from './tree.js';

/** One statement of a file, without its delimiter. The span is in the file's text. */
export interface ScriptStatement extends Span, SessionState {
  /** Outside a mapper, as long as the span: prompts and odd spaces inside it are replaced by spaces. */
  readonly text: string;
  /** The line, from 1, that it starts on. */
  readonly line: number;
  /** `work` is what can be optimized, and also what cannot be recognised, so that it is reported. */
  readonly kind: 'work' | 'definition' | 'other';
  /** How its text is to be read. */
  readonly mode: SqlMode;
  /** Set when it comes from a MyBatis mapper. */
  readonly mapper?: MapperOrigin;
}

export interface MapperOrigin {
  readonly id: string;
  /** The `test` of each branch taken. A dynamic statement comes once for each choice of branches. */
  readonly conditions: readonly string[];
  /** Where each run of the text starts, in the text and in the file. */
  readonly runs: readonly { readonly offset: number; readonly fileOffset: number }[];
  /** How a replacement for the span is written. Missing when tags make one statement stand for many. */
  readonly written?: 'text' | 'cdata';
}

const MOST_STATEMENTS = 500_000;

const DEFINITIONS = new Set(['CREATE', 'ALTER', 'DROP', 'RENAME']);
const OTHERS = new Set(
  `USE SET LOCK UNLOCK BEGIN START COMMIT ROLLBACK SAVEPOINT RELEASE SHOW GRANT REVOKE FLUSH OPTIMIZE CHECK
  REPAIR TRUNCATE CALL DO LOAD PREPARE EXECUTE DEALLOCATE KILL CHANGE RESET XA END QUIT EXIT`.split(/\s+/),
);
const EXPLAINS = new Set(['EXPLAIN', 'DESC', 'DESCRIBE', 'ANALYZE']);

/** Splits a file as the `mysql` client would. Time and memory are linear, and nothing is parsed. */
export function splitScript(source: string, mode: SqlMode = DEFAULT_MODE): ScriptStatement[] {
  const text = blankClientText(source);
  const scanner = new Scanner(text, mode);
  const statements: ScriptStatement[] = [];
  let session: SessionState = {};
  let delimiter = ';';
  let line = 1;
  let counted = 0;

  while (scanner.position < text.length) {
    const piece = readPiece(text, scanner, delimiter);
    if (!piece) continue;
    if (!('head' in piece)) {
      delimiter = piece.delimiter ?? delimiter;
      if (piece.database) session = { ...session, database: piece.database };
      continue;
    }
    const { head, end, oddSpaces } = piece;
    const start = explainedFrom(head) ?? piece.start;
    line += lineBreaksIn(text.slice(counted, start));
    counted = start;
    const statement = withPlainSpaces(text, { start, end }, oddSpaces);
    statements.push({
      start,
      end,
      line,
      text: statement,
      kind: kindOf(piece),
      mode: scanner.mode,
      ...session,
      variables: variablesNamed(session, piece.variables),
    });
    if (statements.length > MOST_STATEMENTS) {
      throw new UserError(`The file holds more than ${MOST_STATEMENTS.toLocaleString('en')} statements.`);
    }
    if (head[0]!.key !== 'SET' && head[0]!.key !== 'USE') continue;
    session = sessionAfter(session, statement, scanner.mode);
    scanner.mode = session.sqlMode === undefined ? mode : sqlModeOf(session.sqlMode);
  }
  return statements;
}

/** Where the statement after a leading EXPLAIN, or MariaDB's ANALYZE, starts. */
function explainedFrom(head: readonly Token[]): number | undefined {
  if (!EXPLAINS.has(head[0]!.key)) return undefined;
  const first = head.find(({ key }) =>
    ['SELECT', 'WITH', 'TABLE', 'UPDATE', 'DELETE', 'INSERT', 'REPLACE', '('].includes(key),
  );
  return head[0]!.key === 'ANALYZE' && first?.key === 'TABLE' ? undefined : first?.start;
}

function kindOf({ head, selects }: Piece): ScriptStatement['kind'] {
  const first = head[0]!.key;
  if (DEFINITIONS.has(first)) return 'definition';
  if (first === 'INSERT' || first === 'REPLACE') return selects ? 'work' : 'other';
  // JDBC's `{call p(?)}` and `{? = call f(?)}`.
  if (first === '{') return 'other';
  if (EXPLAINS.has(first)) return explainedFrom(head) === undefined ? 'other' : 'work';
  return OTHERS.has(first) && head[1]?.key !== 'STATEMENT' ? 'other' : 'work';
}

function withPlainSpaces(text: string, { start, end }: Span, oddSpaces: readonly Span[]): string {
  let result = '';
  let copied = start;
  for (const space of oddSpaces) {
    if (space.start < start || space.end > end) continue;
    result += text.slice(copied, space.start) + ' '.repeat(space.end - space.start);
    copied = space.end;
  }
  return result + text.slice(copied, end);
}
