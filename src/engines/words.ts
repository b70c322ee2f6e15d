export interface Atom {
  readonly kind: 'word' | 'name' | 'string' | 'number' | 'symbol';
  /** Without quotes. */
  readonly text: string;
}

export function atomsOf(sql: string): Atom[] {
  const tokens =
    sql.match(
      /'(?:\\.|''|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|\/\*(?:!\d*|T!(?:\[\w+\])?)|\/\*[^]*?\*\/|\*\/|(?:-- |#).*|[\w$]+|\S/g,
    ) ?? [];
  return tokens.flatMap((text): Atom[] => {
    if (/^(\/\*|\*\/|-- |#)/.test(text)) return [];
    if (/^['"`]./s.test(text))
      return [{ kind: text[0] === '`' ? 'name' : 'string', text: text.slice(1, -1) }];
    return [{ kind: /^\d+$/.test(text) ? 'number' : /^\w/.test(text) ? 'word' : 'symbol', text }];
  });
}

/** SQL as its words and symbols in upper case, one space apart, without comments. Quoted text becomes `'` or `` ` ``. */
export function wordsOf(sql: string): string {
  const marks: Partial<Record<Atom['kind'], string>> = { string: "'", name: '`' };
  return atomsOf(sql)
    .map(({ kind, text }) => marks[kind] ?? text.toUpperCase())
    .join(' ');
}
