import { isTrivia, tokenize, valueOf, type Token } from '../sql/lexer.js';

/** A token as the engines' own clauses need it. */
export interface Atom {
  readonly kind: 'word' | 'name' | 'string' | 'symbol' | 'other';
  /** Without quotes. */
  readonly text: string;
}

/** TiDB prints its own clauses in comments that only it reads. */
const TIDB_CLAUSE = /^\/\*T!(?:\[[\w,]+\])?(.*)\*\/$/s;

export function atomsOf(sql: string): Atom[] {
  return tokenize(sql).flatMap((token) => {
    if (!isTrivia(token)) return { kind: kindOf(token), text: valueOf(token) };
    const clause = TIDB_CLAUSE.exec(token.text)?.[1];
    return clause === undefined ? [] : atomsOf(clause);
  });
}

function kindOf({ kind }: Token): Atom['kind'] {
  if (kind === 'quoted') return 'name';
  return kind === 'word' || kind === 'string' || kind === 'symbol' ? kind : 'other';
}

/** SQL as its tokens in upper case, one space apart, without comments. Of quoted text only a quote is left. */
export function wordsOf(sql: string): string {
  const marks: Partial<Record<Atom['kind'], string>> = { string: "'", name: '`' };
  return atomsOf(sql)
    .map(({ kind, text }) => marks[kind] ?? text.toUpperCase())
    .join(' ');
}
