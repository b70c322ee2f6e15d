const DUMPED_ROWS = /^(?:INSERT|REPLACE) (?:IGNORE )?INTO `[^`\n]+` [^\n]*\);(?=\r?$)/gm;
const [QUOTE, BACKSLASH, SEMICOLON] = [39, 92, 59];

/** Empties the one-line INSERTs that are nearly all of a dump, so that they are never tokenized. Lines keep their numbers. */
export function withoutDumpedRows(source: string): string {
  return source.replace(DUMPED_ROWS, (line) => (isOneStatement(line) ? 'DO 0;' : line));
}

function isOneStatement(line: string): boolean {
  let quoted = false;
  for (let at = 0; at < line.length - 1; at++) {
    const code = line.charCodeAt(at);
    if (code === QUOTE) quoted = !quoted;
    else if (code === BACKSLASH) at++;
    else if (code === SEMICOLON && !quoted) return false;
  }
  return !quoted;
}
