/** SQL as its words and symbols in upper case, one space apart, without comments or quoted text. */
export function wordsOf(sql: string): string {
  const bare = sql.replace(
    /'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|\/\*(?!!)[^]*?\*\/|(?:-- |#).*/g,
    ' ',
  );
  return (bare.match(/\w+|\S/g) ?? []).join(' ').toUpperCase();
}
