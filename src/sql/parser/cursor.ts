import { RESERVED } from '../keywords.js';
import { isTrivia, tokenize, valueOf, type Token } from '../lexer.js';
import type { SqlMode } from '../mode.js';
import { SqlError } from '../sql-error.js';
import type { Name, Placeholder, Span, Statement } from '../tree.js';
import { syntaxError } from './expected.js';

const DEEPEST_NESTING = 200;

/** A place in a statement's tokens, and what the grammar noted on its way there. */
export class Cursor {
  readonly tokens: readonly Token[];
  readonly trivia: readonly Token[];
  readonly placeholders: Placeholder[] = [];
  readonly locks: Span[] = [];
  into?: Span;
  shorthand?: Statement['shorthand'];
  private position = 0;
  private depth = 0;
  private closers?: Map<number, number>;
  private hints?: Map<number, Token>;

  constructor(
    readonly text: string,
    readonly mode: SqlMode,
  ) {
    const all = tokenize(text, mode);
    this.trivia = all.filter(isTrivia);
    const end: Token = { kind: 'end', start: text.length, end: text.length, text: '', key: '' };
    this.tokens = [...all.filter((token) => !isTrivia(token)), end];
  }

  get token(): Token {
    return this.peek(0);
  }

  get atEnd(): boolean {
    return this.token.kind === 'end';
  }

  peek(ahead: number): Token {
    return this.tokens[Math.min(this.position + ahead, this.tokens.length - 1)]!;
  }

  next(): Token {
    const { token } = this;
    if (token.kind === 'end') this.fail('more');
    this.position++;
    return token;
  }

  /** Whether the next tokens are these words or symbols. */
  at(...keys: string[]): boolean {
    return keys.every((key, ahead) => this.peek(ahead).key === key);
  }

  accept(...keys: string[]): boolean {
    if (!this.at(...keys)) return false;
    this.position += keys.length;
    return true;
  }

  /** Takes the next token if it is one of `choices`. */
  acceptOneOf<Key extends string>(...choices: Key[]): Key | undefined {
    return choices.find((choice) => this.accept(choice));
  }

  expect(...keys: string[]): void {
    for (const key of keys) if (!this.accept(key)) this.fail(/\w/.test(key) ? key : `"${key}"`);
  }

  fail(expected: string): never {
    throw syntaxError(this.token, expected);
  }

  /** From `start` to the end of the last token taken. */
  from(start: number): Span {
    return { start, end: this.tokens[this.position - 1]?.end ?? start };
  }

  atName(ahead = 0): boolean {
    const { kind, key } = this.peek(ahead);
    return kind === 'quoted' || (kind === 'word' && !RESERVED.has(key));
  }

  name(expected = 'a name'): Name {
    if (!this.atName()) this.fail(expected);
    return this.anyName();
  }

  /** The next token as a name, even a string or a reserved word. */
  anyName(): Name {
    const token = this.next();
    const text = valueOf(token, this.mode);
    return { start: token.start, end: token.end, text, key: text.toLowerCase() };
  }

  list<Item>(item: () => Item): Item[] {
    const items = [item()];
    while (this.accept(',')) items.push(item());
    return items;
  }

  inParentheses<Result>(inside: () => Result): Result {
    this.expect('(');
    const result = this.nested(inside);
    this.expect(')');
    return result;
  }

  names(): Name[] {
    return this.inParentheses(() => this.list(() => this.name()));
  }

  nested<Result>(inside: () => Result): Result {
    if (++this.depth > DEEPEST_NESTING) {
      throw new SqlError(
        {
          en: `The statement nests more than ${DEEPEST_NESTING} levels deep.`,
          zh: `语句的嵌套超过 ${DEEPEST_NESTING} 层。`,
        },
        this.token.start,
      );
    }
    const result = inside();
    this.depth--;
    return result;
  }

  /** Takes the tokens up to the parenthesis that closes the current one, or up to one of `stops`. */
  skipUntil(...stops: string[]): Token[] {
    const first = this.position;
    while (!this.atEnd && !this.at(')') && !stops.includes(this.token.key)) {
      this.position += this.at('(') ? this.afterGroup(0) : 1;
    }
    return this.tokens.slice(first, this.position);
  }

  /** How far ahead the token after a parenthesised group is, given how far ahead the group opens. */
  afterGroup(ahead: number): number {
    this.closers ??= matchParentheses(this.tokens);
    const closer = this.closers.get(this.position + ahead);
    return (closer === undefined ? this.tokens.length - 1 : closer + 1) - this.position;
  }

  /** The hint comment that follows the last token taken. */
  hint(): Span | undefined {
    this.hints ??= new Map(
      this.trivia
        .filter((token) => token.kind === 'hint')
        .map((token) => [this.text.slice(0, token.start).trimEnd().length, token]),
    );
    const hint = this.hints.get(this.from(0).end);
    return hint && { start: hint.start, end: hint.end };
  }
}

function matchParentheses(tokens: readonly Token[]): Map<number, number> {
  const closers = new Map<number, number>();
  const open: number[] = [];
  tokens.forEach(({ key }, position) => {
    if (key === '(') open.push(position);
    else if (key === ')' && open.length > 0) closers.set(open.pop()!, position);
  });
  return closers;
}

/** Tokens as upper-case words with one space between them. Strings keep their case. */
export function spell(tokens: readonly Token[]): string {
  return tokens.map((token) => token.key || token.text).join(' ');
}
