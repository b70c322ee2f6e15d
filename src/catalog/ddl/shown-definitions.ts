const DEFINITION = String.raw`CREATE (?:TABLE|ALGORITHM|VIEW)\b`;
/** What follows a view's definition: its character set and collation. */
const VIEW_CELLS = String.raw`(?:\| \w+ +\| \w+ +)?`;
const BOXED = new RegExp(String.raw`^\| [^|\n]+\| (${DEFINITION}[^]*?) +${VIEW_CELLS}\|\r?\n(?=\+-)`, 'gm');
const VERTICAL = new RegExp(
  String.raw`^ *Create (?:Table|View): (${DEFINITION}[^]*?)(?=\r?\n(?:\d+ rows? in set|\*{5}| *character_set_client:|\w[^\n>]{0,70}> )|(?![^]))`,
  'gm',
);
const TABBED = new RegExp(String.raw`^[^\t\n]+\t(${DEFINITION}[^\t\n]*)(?:\t\w+\t\w+)?\r?$`, 'gm');
const CLIENT_LINES =
  /^(?:\+[-+]+\+|\| (?:Table|View) +\| Create (?:Table|View) .*|\*{5,} \d+\. row \*{5,}| *(?:Table|View|character_set_client|collation_connection): .*|(?:Table|View)\tCreate (?:Table|View).*|\d+ rows? in set.*)\r?$/gm;
const PROMPTS = /^(?:mysql|MySQL|MariaDB|obclient)[^\n>]{0,70}> .*$/gm;
const ESCAPED: Partial<Record<string, string>> = { n: '\n', t: '\t' };

/** Turns the output of SHOW CREATE TABLE, as a client prints it in a box, with `\G` or with tabs, into statements. */
export function withShownDefinitions(source: string): string {
  if (!/^(?: *Create (?:Table|View): |(?:\| )?(?:Table|View)[ |\t]+Create (?:Table|View)\b)/m.test(source))
    return source;
  return source
    .replace(BOXED, ';$1;\n')
    .replace(VERTICAL, ';$1\n;')
    .replace(
      TABBED,
      (_, ddl: string) => `;${ddl.replace(/\\(.)/g, (_, letter: string) => ESCAPED[letter] ?? letter)};`,
    )
    .replace(CLIENT_LINES, '')
    .replace(PROMPTS, '');
}
