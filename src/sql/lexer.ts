import { DEFAULT_MODE, type SqlMode } from './mode.js';

export type TokenKind =
  /** A keyword or an unquoted name. */
  | 'word'
  /** A quoted name. */
  | 'quoted'
  | 'string'
  | 'number'
  | 'hex'
  | 'bit'
  | 'variable'
  /** `?`, `?1`, `#{name}` or `${name}`. The parser finds `:name` and `%s`, which depend on their place. */
  | 'placeholder'
  | 'symbol'
  | 'comment'
  | 'hint'
  /** The opening or closing of an executable comment. What lies between is ordinary tokens. */
  | 'executable'
  /** A no-break, ideographic or zero-width space, which a server would read as part of a name. */
  | 'space'
  /** A string, name or comment that never ends. */
  | 'unclosed'
  | 'end';

export interface Token {
  readonly kind: TokenKind;
  readonly start: number;
  readonly end: number;
  /** As written. */
  readonly text: string;
  /** A word in upper case, a symbol as written, and empty for any other token: what grammar compares. */
  readonly key: string;
}

const ODD_SPACES = '\\u00a0\\u2000-\\u200b\\u202f\\u3000\\ufeff';
const NAME_CHARACTER = `[^\\0-#%-/:-@[-^\`{-\\x7f${ODD_SPACES}]`;
const sticky = (source: string) => new RegExp(source, 'y');
const WORD = sticky(`${NAME_CHARACTER}+`);
const ODD_SPACE = sticky(`[${ODD_SPACES}]+`);
const EXPONENT_OR_POINT = /(?:\d+\.?\d*|\.\d+)[eE][+-]?\d+|\d+\.\d*|\.\d+/y;
const VARIABLE = sticky(`@@?(?:${NAME_CHARACTER}|\\.)*`);
const QUESTION_MARK = /\?\d*/y;
const TEMPLATE = /[#$]\{[^}\n]{1,200}\}/y;
// For a server, only a line feed ends a comment.
const LINE = /[^\n]*(?<!\r)/y;
// No server has the version 999999: mariadb-dump uses it to speak to the client.
const EXECUTABLE = /\/\*M?!(?!999999)(?:\d{5,6})?/y;
const SYMBOL = /<=>|->>|[<>!:]=|<>|<<|>>|&&|\|\||->|\\[gG]|[^]/y;

/** Reads tokens one at a time, by MySQL's rules. It never fails: what cannot be read is a token too. */
export class Scanner {
  private insideExecutable = false;
  /** Where the last name ended: a dot there qualifies it and starts no number. */
  private nameEnd = -1;
  private qualifierEnd = -1;

  constructor(
    private readonly text: string,
    public mode: SqlMode = DEFAULT_MODE,
    public position = 0,
  ) {}

  next(): Token {
    const { text } = this;
    let start = this.position;
    while (isSpace(text.charCodeAt(start))) start++;
    const character = text[start];
    const following = text[start + 1];
    this.position = start;

    switch (character) {
      case undefined:
        return this.take('end', start);
      case "'":
        return this.quoted('string', start);
      case '"':
        return this.quoted(this.mode.ansiQuotes ? 'quoted' : 'string', start);
      case '`':
        return this.quoted('quoted', start);
      case '?':
        return this.match('placeholder', QUESTION_MARK)!;
      case '#':
        return this.match('placeholder', TEMPLATE) ?? this.match('comment', LINE)!;
      case '$':
        return this.match('placeholder', TEMPLATE) ?? this.wordOrNumber();
      case '@':
        return following && '\'"`'.includes(following)
          ? this.quoted('variable', start + 1)
          : this.match('variable', VARIABLE)!;
      case '-':
        // Two dashes start a comment only before a space or a control character.
        if (following === '-' && !(text.charCodeAt(start + 2) > 32)) return this.match('comment', LINE)!;
        break;
      case '/':
        if (following === '*') return this.blockComment();
        break;
      case '*':
        if (following === '/' && this.insideExecutable) {
          this.insideExecutable = false;
          return this.take('executable', start + 2);
        }
        break;
      case '.':
        if (start !== this.nameEnd)
          return this.match('number', EXPONENT_OR_POINT) ?? this.take('symbol', start + 1);
        this.qualifierEnd = start + 1;
        return this.take('symbol', start + 1);
      case ',':
      case '(':
      case ')':
        return this.take('symbol', start + 1);
    }
    if (following === "'" && 'xXbB'.includes(character)) {
      return this.quoted('xX'.includes(character) ? 'hex' : 'bit', start + 1);
    }
    return this.wordOrNumber();
  }

  private wordOrNumber(): Token {
    const start = this.position;
    const code = this.text.charCodeAt(start);
    const numeric = code >= 48 && code <= 57 && start !== this.qualifierEnd;
    const decimal = numeric && this.match('number', EXPONENT_OR_POINT);
    if (decimal) return decimal;

    WORD.lastIndex = start;
    if (!WORD.test(this.text)) return this.match('space', ODD_SPACE) ?? this.match('symbol', SYMBOL)!;
    const end = WORD.lastIndex;
    return this.take(numeric ? kindOfDigits(this.text.slice(start, end)) : 'word', end);
  }

  private blockComment(): Token {
    const opening = this.match('executable', EXECUTABLE);
    if (opening) {
      this.insideExecutable = true;
      return opening;
    }
    const close = this.text.indexOf('*/', this.position + 2);
    if (close < 0) return this.take('unclosed', this.text.length);
    return this.take(this.text[this.position + 2] === '+' ? 'hint' : 'comment', close + 2);
  }

  private quoted(kind: TokenKind, open: number): Token {
    const { text } = this;
    const quote = text.charCodeAt(open);
    const escapes = kind === 'string' && !this.mode.noBackslashEscapes;
    for (let at = open + 1; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === 92 && escapes) at++;
      else if (code === quote && text.charCodeAt(++at) !== quote) return this.take(kind, at);
    }
    return this.take('unclosed', text.length);
  }

  private match(kind: TokenKind, pattern: RegExp): Token | undefined {
    pattern.lastIndex = this.position;
    return pattern.test(this.text) ? this.take(kind, pattern.lastIndex) : undefined;
  }

  private take(kind: TokenKind, end: number): Token {
    const start = this.position;
    const text = this.text.slice(start, end);
    this.position = end;
    if (kind === 'word' || kind === 'quoted') this.nameEnd = end;
    // A word after a qualifying dot is a name, whatever it spells.
    const key =
      kind === 'symbol' ? text : kind === 'word' && start !== this.qualifierEnd ? text.toUpperCase() : '';
    return { kind, start, end, text, key };
  }
}

function isSpace(code: number): boolean {
  return code === 32 || (code >= 9 && code <= 13);
}

function kindOfDigits(word: string): TokenKind {
  if (/^\d+$/.test(word)) return 'number';
  if (/^0x[\da-fA-F]+$/.test(word)) return 'hex';
  return /^0b[01]+$/.test(word) ? 'bit' : 'word';
}

/** Every token, comments included, without the closing `end`. */
export function tokenize(text: string, mode?: SqlMode): Token[] {
  const scanner = new Scanner(text, mode);
  const tokens: Token[] = [];
  for (let token = scanner.next(); token.kind !== 'end'; token = scanner.next()) tokens.push(token);
  return tokens;
}

/** Whether the grammar passes over a token. */
export function isTrivia({ kind }: Token): boolean {
  return kind === 'comment' || kind === 'hint' || kind === 'executable' || kind === 'space';
}

const ESCAPES: Record<string, string> = {
  0: '\0',
  b: '\b',
  n: '\n',
  r: '\r',
  t: '\t',
  Z: '\x1a',
  '%': '\\%',
  _: '\\_',
};

/** What a string or a name stands for, without its quotes and escapes. */
export function valueOf(token: Token, mode: SqlMode = DEFAULT_MODE): string {
  if (token.kind !== 'string' && token.kind !== 'quoted') return token.text;
  const quote = token.text[0]!;
  const body = token.text.slice(1, -1);
  if (token.kind === 'quoted' || mode.noBackslashEscapes) return body.replaceAll(quote + quote, quote);
  return body.replace(/\\([^])|''|""/g, (pair, escaped?: string) =>
    escaped === undefined ? (pair[0] === quote ? quote : pair) : (ESCAPES[escaped] ?? escaped),
  );
}
