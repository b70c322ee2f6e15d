/**
 * Statements fall into the groups that pt-query-digest would make, so that the two reports can be read together.
 * This runs for every entry of a log, which is why it does not use the lexer.
 */

const quoted = (quote: string) =>
  `${quote}[^${quote}\\\\]*(?:(?:\\\\[^]|${quote}${quote})[^${quote}\\\\]*)*${quote}?`;
const COMMENT = String.raw`/\*(?!!)[^]*?(?:\*/|$)|(?:--(?=\s)|#)[^\n]*`;
/** Digits in names count too, so that `orders_07` and `orders_12` are one table. */
const NUMBER = String.raw`\.?[\d+-][\da-fx.+-]*`;
const VALUE = new RegExp(`[xb]?(?:${quoted("'")}|${NUMBER})|${quoted('"')}`, 'g');
const COMMENT_OR_VALUE = new RegExp(`(${COMMENT})|${VALUE.source}`, 'g');
const LIST = /\b(in|values?)(?:[ ,]*\([ ?,]*\))+/g;
const FIRST_ROW = /^((?:insert|replace) .*?\bvalues ?\(.*?\)) ?, ?\(/;
const UNION = /( union(?: all)? )/;

export function fingerprintOf(sql: string): string {
  if (sql.startsWith('SELECT /*!40001 SQL_NO_CACHE */ * FROM `')) return 'mysqldump';
  if (sql.startsWith('administrator command: ')) return sql;
  const text = withoutValues(sql.toLowerCase())
    .replace(/\b(?:null|true|false)\b/g, '?')
    .replace(/\s\s+|[^\S ]/g, ' ')
    .trim();
  if (text.startsWith('call ')) return /^call [^ (]*/.exec(sql.trim().toLowerCase())?.[0] ?? text;
  if (text.startsWith('use ')) return 'use ?';
  return withoutRepeatedBranches((FIRST_ROW.exec(text.slice(0, 4000))?.[1] ?? text).replace(LIST, '$1(?+)'))
    .replace(/\blimit \?(?:, ?\?| offset \?)/, 'limit ?')
    .replace(/\border by .*/, (order) => order.replace(/ asc\b/g, ''));
}

function withoutValues(text: string): string {
  // Replacing through a function takes several times as long.
  if (!text.includes('/*') && !text.includes('--') && !text.includes('#')) return text.replace(VALUE, '?');
  return text.replace(COMMENT_OR_VALUE, (_, comment?: string) => (comment ? '' : '?'));
}

function withoutRepeatedBranches(text: string): string {
  if (!text.includes(' union ')) return text;
  const [first = '', ...rest] = text.split(UNION);
  let result = first;
  let previous = first;
  let repeating = false;
  for (let at = 0; at < rest.length; at += 2) {
    const [operator, branch] = [rest[at]!, rest[at + 1]!];
    // The first branch may follow an opening, and the last may carry the whole statement's ending.
    const core = previous.slice(Math.max(0, previous.indexOf('select ')));
    const repeats = branch.startsWith(core);
    if (!repeats) result += operator + branch;
    else result += (repeating ? '' : ` /*repeat${operator.trimEnd()}*/`) + branch.slice(core.length);
    repeating = repeats;
    previous = branch;
  }
  return result;
}
