/** What another parser makes of a text. */
interface SecondReading {
  /** One for each statement: `select`, `update`, `drop` and so on. */
  readonly kinds: readonly string[];
  /** In lower case. Common table expressions and the aliases that a DELETE names are among them. */
  readonly tables: readonly string[];
}

/** The library takes quadratic time on long lists. */
const LONGEST_TEXT = 20_000;

/**
 * Reads a text with node-sql-parser, which shares no code with our parser. It misgroups operators, so it is asked
 * only for statements and tables. Undefined when it cannot parse the text: it refuses much that MySQL takes.
 */
export async function secondReading(text: string): Promise<SecondReading | undefined> {
  if (text.length > LONGEST_TEXT) return undefined;
  const { default: library } = await import('node-sql-parser/build/mysql.js');
  try {
    const { ast, tableList } = new library.Parser().parse(text);
    return {
      kinds: [ast].flat(2).map(({ type }) => type),
      tables: tableList.map((entry) => entry.split('::').slice(2).join('::').toLowerCase()),
    };
  } catch {
    return undefined;
  }
}
