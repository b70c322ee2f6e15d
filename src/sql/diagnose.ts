import { isTrivia, tokenize, type Token } from './lexer.js';
import type { SqlMode } from './mode.js';
import { SqlError } from './sql-error.js';

const FULL_WIDTH: Record<string, string> = {
  '，': ',',
  '、': ',',
  '；': ';',
  '（': '(',
  '）': ')',
  '＝': '=',
  '＜': '<',
  '＞': '>',
  '＊': '*',
  '！': '!',
  '？': '?',
  '：': ':',
  '。': '.',
  '．': '.',
  '＋': '+',
  '－': '-',
  '–': '-',
  '—': '-',
  '‘': "'",
  '’': "'",
  '＇': "'",
  '“': '"',
  '”': '"',
  '＂': '"',
};
const ANY_FULL_WIDTH = new RegExp(`[${Object.keys(FULL_WIDTH).join('')}]`);

/** Faults that show in the tokens alone. A server would read full-width punctuation as part of a name. */
export function checkTokens(tokens: readonly Token[]): void {
  const aliases = new Set<string>();
  tokens.forEach(({ kind, text, start }, position) => {
    if (kind === 'unclosed') {
      const what = text.startsWith('/') ? 'comment' : 'quote';
      throw new SqlError(`The ${what} that opens at ${text.slice(0, 20).trim()} is never closed.`, start);
    }
    if (tokens[position - 1]?.key === ';' && kind !== 'end') {
      throw new SqlError('There is more than one statement.', start);
    }
    const found = kind === 'word' && ANY_FULL_WIDTH.exec(text);
    if (!found) return;
    // Chinese column labels such as 金额（元） are meant as written.
    if (tokens[position - 1]?.key === 'AS' && /^[^，；]+（[^，；]+）$/.test(text)) aliases.add(text);
    if (aliases.has(text)) return;
    throw new SqlError(
      `Full-width or typographic punctuation ${found[0]} stands outside a string. Type ${FULL_WIDTH[found[0]]} instead.`,
      start + found.index,
    );
  });
}

const FOREIGN_SYNTAX: readonly (readonly [RegExp, string, string])[] = [
  [/: :/, 'PostgreSQL', 'write CAST(x AS type) for x::type'],
  [/\bILIKE\b/, 'PostgreSQL', 'write LIKE for ILIKE'],
  [/\bDISTINCT ON \(/, 'PostgreSQL', 'MySQL has no DISTINCT ON'],
  [/\) FILTER \( WHERE\b/, 'PostgreSQL', 'write CASE inside the aggregate for FILTER'],
  [
    /\bINTERVAL ' (?![A-Z_]*(SECOND|MINUTE|HOUR|DAY|WEEK|MONTH|QUARTER|YEAR)\b)/,
    'PostgreSQL',
    'write INTERVAL 1 DAY',
  ],
  [/\bON CONFLICT\b/, 'PostgreSQL', 'write ON DUPLICATE KEY UPDATE for ON CONFLICT'],
  [/\bRETURNING\b/, 'PostgreSQL', 'MySQL has no RETURNING'],
  [/\bIS (NOT )?DISTINCT FROM\b/, 'PostgreSQL', 'write <=> for IS NOT DISTINCT FROM'],
  [/\bNULLS (FIRST|LAST)\b/, 'PostgreSQL or Oracle', 'sort by x IS NULL for NULLS FIRST or LAST'],
  [/\bFETCH (FIRST|NEXT)\b/, 'PostgreSQL, Oracle or SQL Server', 'write LIMIT for FETCH FIRST'],
  [
    /" \.|\. "|\b(FROM|JOIN|UPDATE) "/,
    'PostgreSQL or Oracle',
    'quote names with backquotes, or set ANSI_QUOTES in sql_mode',
  ],
  [/\bSELECT (DISTINCT )?TOP\b/, 'SQL Server', 'write LIMIT for TOP'],
  [/\[ [^\]]{1,80} \]/, 'SQL Server', 'quote names with backquotes, not brackets'],
  [/\( NOLOCK \)/, 'SQL Server', 'MySQL has no NOLOCK'],
  [/\b(CROSS|OUTER) APPLY\b/, 'SQL Server', 'write JOIN LATERAL for APPLY'],
  [/\( \+ \)/, 'Oracle', 'write LEFT JOIN for (+)'],
  [/\bCONNECT BY\b/, 'Oracle', 'write WITH RECURSIVE for CONNECT BY'],
  [/\bMINUS (\( )?SELECT\b/, 'Oracle', 'write EXCEPT for MINUS'],
  [/\bROWNUM\b/, 'Oracle', 'write LIMIT for ROWNUM'],
  [/\b(NVL2?|DECODE|TO_DATE|TO_CHAR|TRUNC) \(/, 'Oracle', 'write IFNULL, CASE, STR_TO_DATE or DATE_FORMAT'],
  [/\b(DATE_TRUNC|STRING_AGG|ARRAY_AGG) \(/, 'PostgreSQL', 'write DATE_FORMAT or GROUP_CONCAT'],
  [/\b(GETDATE|DATEADD|DATEPART) \(/, 'SQL Server', 'write NOW, DATE_ADD or EXTRACT'],
  [/ \$1\b/, 'PostgreSQL', 'write ? for $1'],
];

const SLIPS: readonly (readonly [RegExp, string])[] = [
  [/< INCLUDE REFID\b/, 'The <sql> fragment that this <include> names is not in the same mapper file.'],
  [
    /< \/? ?(IF|WHERE|FOREACH|CHOOSE|TRIM|SET) (>|[A-Z]+ =)/,
    'MyBatis tags are read only in a whole mapper file.',
  ],
  [/\bIN [:?%#]/, 'Put the placeholder after IN in parentheses.'],
  [/& (LT|GT) ;/, 'XML entities are read only in a whole mapper file.'],
  [/\bGROUP BY ((?!ORDER|SELECT)\S+ ){1,40}(ASC|DESC)\b/, 'Write ASC and DESC in ORDER BY, not in GROUP BY.'],
];

/** The likely cause when a statement has failed, here or on a server: mostly another database's dialect. */
export function dialectHint(sql: string, mode?: SqlMode): string | undefined {
  const tokens = tokenize(sql, mode).filter((token) => !isTrivia(token));
  const words = tokens.map((token) => token.key || token.text[0]).join(' ');
  const slip = SLIPS.find(([pattern]) => pattern.test(words));
  if (slip) return slip[1];
  const foreign = FOREIGN_SYNTAX.find(([pattern]) => pattern.test(words));
  if (foreign) return `This looks like ${foreign[1]}, not MySQL: ${foreign[2]}.`;
  const dashes = tokens.some(({ key, start }) => key === '-' && sql[start + 1] === '-');
  return dashes ? 'Two dashes start a comment only when a space follows them.' : undefined;
}
