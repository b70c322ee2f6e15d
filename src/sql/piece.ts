import { clientCommandAt, type ClientCommand } from './client-commands.js';
import { isTrivia, type Scanner, type Token } from './lexer.js';
import type { Span } from './tree.js';

const ROUTINES = new Set(['PROCEDURE', 'FUNCTION', 'TRIGGER', 'EVENT']);
const ROUTING_COMMENT = /^\/\*\s*(?:\+|sets\b|proxy\b|slave\b|shardkey\b|TDDL\b|vt\+|SHARDINGSPHERE)/i;
/** Enough to tell what a statement is. */
const HEAD_TOKENS = 24;

/** The text up to a delimiter, and what its tokens tell without parsing. */
export interface Piece extends Span {
  readonly head: readonly Token[];
  readonly selects: boolean;
  readonly variables: ReadonlySet<string>;
  readonly oddSpaces: readonly Span[];
}

/** Undefined when there is nothing but comments before the delimiter. */
export function readPiece(
  text: string,
  scanner: Scanner,
  delimiter: string,
): Piece | ClientCommand | undefined {
  const head: Token[] = [];
  const oddSpaces: Span[] = [];
  const variables = new Set<string>();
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
    const command = head.length === 0 && clientCommandAt(text, token.start);
    if (command) {
      scanner.position = command.end;
      return command;
    }
    const { key } = token;
    // `\c` throws away what has been typed.
    if (key === '\\' && text[token.end] === 'c') return void scanner.position++;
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
    if (token.kind === 'variable') variables.add(token.text.toLowerCase());
    selects ||= key === 'SELECT' || key === 'TABLE';
    if (routine) openBlocks += blockChange(previous, key);
    previous = key;
  }
  return start === undefined || head.length === 0
    ? undefined
    : { start, end, head, selects, variables, oddSpaces };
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
