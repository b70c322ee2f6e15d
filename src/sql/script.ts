import { blankClientText } from './client-text.js';
import { isTrivia, Scanner, valueOf, type Token } from './lexer.js';
import { DEFAULT_MODE, sqlModeOf, type SqlMode } from './mode.js';
import { lineBreaksIn } from './sql-error.js';
import type { Span } from './tree.js';

/** One statement of a file, without its delimiter. The span is in the file's text. */
export interface ScriptStatement extends Span {
  /** As long as the span: prompts and odd spaces inside it are replaced by spaces. */
  readonly text: string;
  /** The line, from 1, that it starts on. */
  readonly line: number;
  /** `work` is what can be optimized, and also what cannot be recognised, so that it is reported. */
  readonly kind: 'work' | 'definition' | 'other';
  /** From the last USE before it. */
  readonly database?: string;
  /** From the last SET sql_mode before it. */
  readonly sqlMode?: string;
  /** From the last SET time_zone before it. */
  readonly timeZone?: string;
  /** How its text is to be read. */
  readonly mode: SqlMode;
}

const DEFINITIONS = new Set(['CREATE', 'ALTER', 'DROP', 'RENAME']);
const OTHERS = new Set(
  `USE SET LOCK UNLOCK BEGIN START COMMIT ROLLBACK SAVEPOINT RELEASE SHOW GRANT REVOKE FLUSH ANALYZE OPTIMIZE CHECK
  REPAIR TRUNCATE CALL DO LOAD PREPARE EXECUTE DEALLOCATE KILL SOURCE CHANGE RESET XA END DESC DESCRIBE QUIT EXIT`.split(/\s+/),
);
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
  let session: Pick<ScriptStatement, 'database' | 'sqlMode' | 'timeZone'> = {};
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
    statements.push({ start, end, line, text: statement, kind: kindOf(piece), mode: scanner.mode, ...session });
    session = { ...session, ...sessionChange(head, session.sqlMode) };
    scanner.mode = session.sqlMode === undefined ? mode : sqlModeOf(session.sqlMode);
  }
  return statements;
}

interface Piece extends Span {
  readonly head: readonly Token[];
  readonly selects: boolean;
  readonly oddSpaces: readonly Span[];
}

function readPiece(text: string, scanner: Scanner, delimiter: string): Piece | { delimiter: string } | undefined {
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
      else if (token.kind === 'executable' || (head.length === 0 && belongsToNext(text, token))) start ??= token.start;
      if (token.text.endsWith('*/')) end = token.end;
      continue;
    }
    const { key } = token;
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
      routine ||= head[0]!.key === 'CREATE' && ROUTINES.has(key) && !head.some((each) => ['TABLE', 'VIEW'].includes(each.key));
    }
    selects ||= key === 'SELECT';
    if (routine) openBlocks += blockChange(previous, key);
    previous = key;
  }
  return start === undefined || head.length === 0 ? undefined : { start, end, head, selects, oddSpaces };
}

/** Where a delimiter starts in a token. `END$$` is one word. */
function delimiterIn(text: string, token: Token, delimiter: string): number | undefined {
  if (token.kind === 'symbol') {
    return text.startsWith(delimiter, token.start) || /^\\g$/i.test(token.text) ? token.start : undefined;
  }
  const inside = token.kind === 'word' && delimiter !== ';' ? token.text.indexOf(delimiter) : -1;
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
  if (head[0]?.key !== 'EXPLAIN') return undefined;
  return head.find(({ key }) => ['SELECT', 'WITH', 'UPDATE', 'DELETE', 'INSERT', 'REPLACE', '('].includes(key))?.start;
}

function kindOf({ head, selects }: Piece): ScriptStatement['kind'] {
  const first = head[0]!.key;
  if (DEFINITIONS.has(first)) return 'definition';
  if (first === 'INSERT' || first === 'REPLACE') return selects ? 'work' : 'other';
  if (first === 'EXPLAIN') return explainedFrom(head) === undefined ? 'other' : 'work';
  return OTHERS.has(first) && head[1]?.key !== 'STATEMENT' ? 'other' : 'work';
}

function sessionChange(head: readonly Token[], sqlMode: string | undefined) {
  const [first, second] = head;
  if (first?.key === 'USE' && second) return { database: valueOf(second) };
  if (first?.key !== 'SET' || ['GLOBAL', 'PERSIST', 'STATEMENT'].includes(second?.key ?? '')) return {};
  const assigned = (name: string) => {
    const pattern = new RegExp(`^(?:@@(?:session\\.)?)?${name}$`, 'i');
    const at = head.findIndex((token, position) => pattern.test(token.text) && /^:?=$/.test(head[position + 1]?.key ?? ''));
    return at < 0 ? undefined : head.slice(at + 2);
  };
  const zone = assigned('time_zone');
  const modes = assigned('sql_mode');
  return { ...(zone && { timeZone: valueAssigned(zone) }), ...(modes && { sqlMode: valueAssigned(modes, sqlMode) }) };
}

/** Undefined, the server's own value, when it is restored from a variable or set to DEFAULT. */
function valueAssigned(tokens: readonly Token[], current?: string): string | undefined {
  const [first] = tokens;
  if (first?.key === 'CONCAT') {
    const added = tokens.filter(({ kind }) => kind === 'string').map((token) => valueOf(token));
    return [current ?? 'NO_ZERO_IN_DATE', ...added].join(',').split(',').filter(Boolean).join(',');
  }
  return first?.kind === 'string' || (first?.kind === 'word' && first.key !== 'DEFAULT') ? valueOf(first) : undefined;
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
