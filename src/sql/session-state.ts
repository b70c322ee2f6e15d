import { isTrivia, tokenize, valueOf, type Token } from './lexer.js';
import type { SqlMode } from './mode.js';

/** What a file's USE and SET lines have left in force. */
export interface SessionState {
  /** From the last USE. */
  readonly database?: string;
  /** From the last SET sql_mode. */
  readonly sqlMode?: string;
  /** From the last SET time_zone. */
  readonly timeZone?: string;
  /** User variables that were set to a literal: `@name` in lower case, and the literal as written. */
  readonly variables?: Readonly<Record<string, string>>;
}

const LONGEST_SET = 10_000;
const MOST_VARIABLES = 100;

export function sessionAfter(before: SessionState, statement: string, mode: SqlMode): SessionState {
  const [first, ...rest] = tokenize(statement.slice(0, LONGEST_SET), mode).filter(
    (token) => !isTrivia(token),
  );
  if (first?.key === 'USE') return rest[0] ? { ...before, database: valueOf(rest[0], mode) } : before;
  if (rest[0]?.key === 'STATEMENT') return before;
  let state = before;
  let scope = 'SESSION';
  for (const assignment of betweenCommas(rest)) {
    if (/^(?:GLOBAL|PERSIST|PERSIST_ONLY|SESSION|LOCAL)$/.test(assignment[0]?.key ?? ''))
      scope = assignment.shift()!.key;
    const [target, , ...value] = assignment;
    const name = target?.text.toLowerCase() ?? '';
    const setting =
      /^@@/.test(name) || /^(?:SESSION|LOCAL)$/.test(scope)
        ? name.replace(/^@@(?:session\.|local\.)?/, '')
        : '';
    if (/^@[\p{L}\d_$.]+$/u.test(name)) state = withVariable(state, name, value);
    else if (setting === 'time_zone') state = { ...state, timeZone: settingValue(value) };
    else if (setting === 'sql_mode') state = { ...state, sqlMode: modesAssigned(value, state.sqlMode) };
  }
  return state;
}

/** A statement gets only the variables that it names: another may hold a password. */
export function variablesNamed(
  { variables }: SessionState,
  names: ReadonlySet<string>,
): SessionState['variables'] {
  const named = names.size > 0 ? Object.entries(variables ?? {}).filter(([name]) => names.has(name)) : [];
  return named.length > 0 ? Object.fromEntries(named) : undefined;
}

function betweenCommas(tokens: readonly Token[]): Token[][] {
  const parts: Token[][] = [[]];
  let depth = 0;
  for (const token of tokens) {
    depth += token.key === '(' ? 1 : token.key === ')' ? -1 : 0;
    if (token.key === ',' && depth === 0) parts.push([]);
    else parts.at(-1)!.push(token);
  }
  return parts;
}

function withVariable(state: SessionState, name: string, value: readonly Token[]): SessionState {
  const kept = Object.entries(state.variables ?? {}).filter(([each]) => each !== name);
  const literal = /^(?:(?:- )?number|string|hex)$/.test(value.map(({ key, kind }) => key || kind).join(' '));
  if (literal) kept.push([name, value.map(({ text }) => text).join('')]);
  return {
    ...state,
    variables: kept.length > 0 ? Object.fromEntries(kept.slice(-MOST_VARIABLES)) : undefined,
  };
}

/** Undefined, the server's own value, when it is restored from a variable or set to DEFAULT. */
function settingValue([first]: readonly Token[]): string | undefined {
  const given = first && ['string', 'word', 'quoted'].includes(first.kind) && first.key !== 'DEFAULT';
  return given ? valueOf(first) : undefined;
}

const SERVER_DEFAULT_MODES =
  'ONLY_FULL_GROUP_BY,STRICT_TRANS_TABLES,NO_ZERO_IN_DATE,NO_ZERO_DATE,ERROR_FOR_DIVISION_BY_ZERO,NO_ENGINE_SUBSTITUTION';

/** People add a mode with CONCAT(@@sql_mode, …) and take one away with REPLACE(@@sql_mode, …, ''). */
function modesAssigned(value: readonly Token[], current = SERVER_DEFAULT_MODES): string | undefined {
  const calls = (pattern: RegExp) => value.some(({ text }) => pattern.test(text));
  const named = value
    .filter(({ kind }) => kind === 'string')
    .flatMap((token) => valueOf(token).toUpperCase().split(','));
  const modes = current.toUpperCase().split(',');
  if (calls(/^(?:CONCAT|CONCAT_WS|LIST_ADD)$/i)) return [...modes, ...named].filter(Boolean).join(',');
  if (calls(/^(?:REPLACE|LIST_DROP)$/i)) return modes.filter((each) => !named.includes(each)).join(',');
  return settingValue(value);
}
