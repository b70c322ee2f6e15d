/** What the `mysql` client takes for itself where a statement would start. None of it needs a delimiter. */
export interface ClientCommand {
  readonly end: number;
  /** The new delimiter, if it sets one. */
  readonly delimiter?: string;
  /** The database that it changes to. */
  readonly database?: string;
}

const DELIMITER = /(?:DELIMITER(?![\w$])|\\d)[ \t]*(?:(['"`])(\S+?)\1|(\S+))/iy;
const USE = /\\u[ \t]+`?([^\s`;]+)`?/y;

const PASSED_OVER = [
  // Here the client takes two dashes for a comment even with no space after them.
  /--[^\n]*/,
  /(?:source|tee|pager|charset|prompt|system|connect)[ \t][^\n;]*/,
  /(?:notee|nopager|pager|warnings|nowarning|status|exit|quit)(?=[ \t\r]*$)/,
  /\\[^g\n][^\n;]*/,
  // Its output and its warnings, copied along with the SQL.
  /(?:\+-[-+]*\+|\| |\d+ rows? in set|Empty set|Query OK,|Rows matched:|Database changed|ERROR \d+ \()[^\n]*/,
  /(?:mysql|mariadb)[\w-]*(?:\.exe)?: [^\n]*/,
  /\*{5,} \d+\. row [^]*?(?=^\d+ rows? in set|\n\r?\n|(?![^]))/,
];
const ANY_PASSED_OVER = new RegExp(PASSED_OVER.map(({ source }) => source).join('|'), 'imy');

export function clientCommandAt(text: string, offset: number): ClientCommand | undefined {
  DELIMITER.lastIndex = USE.lastIndex = ANY_PASSED_OVER.lastIndex = offset;
  const set = DELIMITER.exec(text);
  if (set) return { end: DELIMITER.lastIndex, delimiter: set[2] ?? set[3] };
  const used = USE.exec(text);
  if (used) return { end: USE.lastIndex, database: used[1] };
  return ANY_PASSED_OVER.test(text) ? { end: ANY_PASSED_OVER.lastIndex } : undefined;
}
