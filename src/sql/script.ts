import { UserError } from '../support/errors.js';
import { blankClientText } from './client-text.js';
import { isTrivia, Scanner, type Token } from './lexer.js';
import { lineBreaksIn } from './line-breaks.js';
import { DEFAULT_MODE, sqlModeOf, type SqlMode } from './mode.js';
import { sessionAfter, type SessionState } from './session-state.js';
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
  `USE SET LOCK UNLOCK BEGIN START COMMIT ROLLBACK SAVEPOINT RELEASE SHOW GRANT REVOKE FLUSH ANALYZE OPTIMIZE CHECK
  REPAIR TRUNCATE CALL DO LOAD PREPARE EXECUTE DEALLOCATE KILL SOURCE CHANGE RESET XA END QUIT EXIT`.split(
    /\s+/,
  ),
);
const EXPLAINS = new Set(['EXPLAIN', 'DESC', 'DESCRIBE']);
const ROUTINES = new Set(['PROCEDURE', 'FUNCTION', 'TRIGGER', 'EVENT']);
const ROUTING_COMMENT = /^\/\*\s*(?:\+|sets\b|proxy\b|slave\b|shardkey\b|TDDL\b|vt\+|SHARDINGSPHERE)/i;
const DELIMITER_ARGUMENT = /[ \t]+(\S+)/y;
/** Enough to tell what a statement is. */
const HEAD_TOKENS = 24;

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
    if ('delimiter' in piece) {
      delimiter = piece.delimiter;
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

interface Piece extends Span {
  readonly head: readonly Token[];
  readonly selects: boolean;
  readonly oddSpaces: readonly Span[];
}

function readPiece(
  text: string,
  scanner: Scanner,
  delimiter: string,
): Piece | { delimiter: string } | undefined {
  const head: Token[] = [];
  const oddSpaces: Span[] = [];
  let start: number | undefined;
  let end = 0;
  let selects = false;
  let routine = false;
  let openBlocks = 0;
  let previous = '';

  for (let token = scanner.next(); token.kind !== 'end'; token = scanner.next()) {
    const cut = delimiterIn(text, token, delimiter);
    if (cut !== undefined && (openBlocks <= 0 || delimiter !== ';')) {
      if (cut > token.start) end = cut;
      scanner.position = cut + (token.text.startsWith('\\') ? 2 : delimiter.length);
      break;
    }
    if (isTrivia(token)) {
      if (token.kind === 'space') oddSpaces.push(token);
      else if (token.kind === 'executable' || (head.length === 0 && belongsToNext(text, token)))
        start ??= token.start;
      if (token.text.endsWith('*/')) end = token.end;
      continue;
    }
    const { key } = token;
    // At the start of a statement, the client takes two dashes for a comment even with no space after them.
    if (head.length === 0 && text.startsWith('--', token.start)) {
      scanner.position = endOfLine(text, token.start);
      continue;
    }
    if (head.length === 0 && key === 'DELIMITER') {
      DELIMITER_ARGUMENT.lastIndex = token.end;
      const argument = DELIMITER_ARGUMENT.exec(text);
      if (argument) {
        scanner.position = DELIMITER_ARGUMENT.lastIndex;
        return { delimiter: argument[1]! };
      }
    }
    start ??= token.start;
    end = token.end;
    if (head.length < HEAD_TOKENS) {
      head.push(token);
      routine ||=
        head[0]!.key === 'CREATE' &&
        ROUTINES.has(key) &&
        !head.some((each) => ['TABLE', 'VIEW', 'INDEX'].includes(each.key));
    }
    // USE needs no delimiter.
    if (head.length === 2 && head[0]!.key === 'USE') break;
    selects ||= key === 'SELECT' || key === 'TABLE';
    if (routine) openBlocks += blockChange(previous, key);
    previous = key;
  }
  return start === undefined || head.length === 0 ? undefined : { start, end, head, selects, oddSpaces };
}

function endOfLine(text: string, from: number): number {
  const end = text.indexOf('\n', from);
  return end < 0 ? text.length : end;
}

/** Where a delimiter starts in a token. `END$$` is one word. */
function delimiterIn(text: string, token: Token, delimiter: string): number | undefined {
  if (token.kind === 'symbol') {
    return text.startsWith(delimiter, token.start) || /^\\g$/i.test(token.text) ? token.start : undefined;
  }
  const unquoted = token.kind === 'word' || token.kind === 'variable';
  const inside = unquoted && delimiter !== ';' ? token.text.indexOf(delimiter) : -1;
  return inside < 0 ? undefined : token.start + inside;
}

/** A routine written without DELIMITER ends at the semicolon after its last END. */
function blockChange(previous: string, key: string): number {
  if (previous === 'END') return ['IF', 'LOOP', 'WHILE', 'REPEAT'].includes(key) ? 1 : key === 'END' ? -1 : 0;
  return key === 'BEGIN' || key === 'CASE' ? 1 : key === 'END' ? -1 : 0;
}

/** A proxy may route by a comment before the statement, so those and any on its own line go with it. */
function belongsToNext(text: string, comment: Token): boolean {
  const sameLine = /^[ \t]*[\w(/]/.test(text.slice(comment.end, comment.end + 80));
  return comment.text.startsWith('/*') && (sameLine || ROUTING_COMMENT.test(comment.text));
}

/** Where the statement after a leading EXPLAIN starts. */
function explainedFrom(head: readonly Token[]): number | undefined {
  if (!EXPLAINS.has(head[0]!.key)) return undefined;
  return head.find(({ key }) =>
    ['SELECT', 'WITH', 'TABLE', 'UPDATE', 'DELETE', 'INSERT', 'REPLACE', '('].includes(key),
  )?.start;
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
