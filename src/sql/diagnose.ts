import type { Localized } from '../support/language.js';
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

const fullWidth = (found: string, wanted: string): Localized => ({
  en: `Full-width or typographic ${found} stands outside a string. Type ${wanted} instead.`,
  zh: `字符串之外出现了全角或排版字符“${found}”，请改为半角的“${wanted}”。`,
});

/** Faults that show in the tokens alone. */
export function checkTokens(tokens: readonly Token[]): void {
  tokens.forEach(({ kind, text, start }, position) => {
    if (kind === 'unclosed') {
      const [en, zh] = text.startsWith('/') ? ['comment', '注释'] : ['quote', '引号'];
      const opening = text.slice(0, 20).trim();
      throw new SqlError(
        {
          en: `The ${en} that opens at ${opening} is never closed.`,
          zh: `从 ${opening} 开始的${zh}没有闭合。`,
        },
        start,
      );
    }
    if (tokens[position - 1]?.key === ';' && kind !== 'end') {
      throw new SqlError({ en: 'There is more than one statement.', zh: '这里有不止一条语句。' }, start);
    }
  });
  checkPunctuation(tokens);
}

/** A server would read full-width punctuation as part of a name. */
export function checkPunctuation(tokens: readonly Token[], defining = false): void {
  const labels = new Set<string>();
  tokens.forEach(({ kind, text, start }, position) => {
    const found = kind === 'word' && ANY_FULL_WIDTH.exec(text);
    if (!found) return;
    // Chinese column labels such as 金额（元） are meant as written.
    const names = defining ? /^\p{Script=Han}/u.test(text) : tokens[position - 1]?.key === 'AS';
    if (names && /^[^，；]+（[^，；]+）$/.test(text)) labels.add(text);
    if (!labels.has(text))
      throw new SqlError(fullWidth(found[0], FULL_WIDTH[found[0]]!), start + found.index);
  });
}

/** The syntax, whose it is, its name, and what MySQL has in its place. */
const FOREIGN_SYNTAX: readonly (readonly [RegExp, string, string, string?])[] = [
  [/: :/, 'PostgreSQL', 'x::type', 'CAST(x AS type)'],
  [/\b(WITH|WITHOUT) TIME ZONE\b/, 'PostgreSQL or Oracle', 'WITH or WITHOUT TIME ZONE'],
  [/\bILIKE\b/, 'PostgreSQL', 'ILIKE', 'LIKE'],
  [/\bDISTINCT ON \(/, 'PostgreSQL', 'DISTINCT ON'],
  [/\) FILTER \( WHERE\b/, 'PostgreSQL', 'SUM(x) FILTER (WHERE …)', 'SUM(CASE WHEN … THEN x END)'],
  [
    /\bINTERVAL ' (?![A-Z_]*(SECOND|MINUTE|HOUR|DAY|WEEK|MONTH|QUARTER|YEAR)\b)/,
    'PostgreSQL',
    "INTERVAL '1 day'",
    'INTERVAL 1 DAY',
  ],
  [/\bON CONFLICT\b/, 'PostgreSQL', 'ON CONFLICT', 'ON DUPLICATE KEY UPDATE'],
  [/\bRETURNING\b/, 'PostgreSQL', 'RETURNING'],
  [/\bIS (NOT )?DISTINCT FROM\b/, 'PostgreSQL', 'IS NOT DISTINCT FROM', '<=>'],
  [/\bNULLS (FIRST|LAST)\b/, 'PostgreSQL or Oracle', 'x NULLS LAST', 'x IS NULL, x'],
  [/\bFETCH (FIRST|NEXT)\b/, 'PostgreSQL, Oracle or SQL Server', 'FETCH FIRST', 'LIMIT'],
  [
    /" \.|\. "|\b(FROM|JOIN|UPDATE) "/,
    'PostgreSQL or Oracle',
    '"name"',
    "`name` or SET sql_mode = 'ANSI_QUOTES'",
  ],
  [/\bSELECT (DISTINCT )?TOP\b/, 'SQL Server', 'TOP', 'LIMIT'],
  [/\[ [^\]]{1,80} \]/, 'SQL Server', '[name]', '`name`'],
  [/ GO( |$)/, 'SQL Server', 'GO', ';'],
  [/\( NOLOCK \)/, 'SQL Server', 'NOLOCK'],
  [/\b(CROSS|OUTER) APPLY\b/, 'SQL Server', 'APPLY', 'JOIN LATERAL'],
  [/\( \+ \)/, 'Oracle', '(+)', 'LEFT JOIN'],
  [/\bCONNECT BY\b/, 'Oracle', 'CONNECT BY', 'WITH RECURSIVE'],
  [/\bMINUS (\( )?SELECT\b/, 'Oracle', 'MINUS', 'EXCEPT'],
  [/\bROWNUM\b/, 'Oracle', 'ROWNUM', 'LIMIT'],
  [/\b(NVL2?|DECODE) \(/, 'Oracle', 'NVL or DECODE', 'IFNULL or CASE'],
  [/\b(TO_DATE|TO_CHAR|TRUNC) \(/, 'Oracle', 'TO_DATE, TO_CHAR or TRUNC', 'STR_TO_DATE, DATE_FORMAT or DATE'],
  [
    /\b(DATE_TRUNC|STRING_AGG|ARRAY_AGG) \(/,
    'PostgreSQL',
    'DATE_TRUNC or STRING_AGG',
    'DATE_FORMAT or GROUP_CONCAT',
  ],
  [
    /\b(GETDATE|DATEADD|DATEPART) \(/,
    'SQL Server',
    'GETDATE, DATEADD or DATEPART',
    'NOW, DATE_ADD or EXTRACT',
  ],
  [/ \$1\b/, 'PostgreSQL', '$1', '?'],
];

const SLIPS: readonly (readonly [RegExp, Localized])[] = [
  [
    /\{ [{%]/,
    {
      en: '{{…}} and {%…%} belong to a template: fill them in.',
      zh: '{{…}} 和 {%…%} 属于模板语法，请先填入实际内容。',
    },
  ],
  [
    /< INCLUDE REFID\b/,
    {
      en: 'The <sql> fragment that this <include> names is not in the same mapper file.',
      zh: '该 <include> 引用的 <sql> 片段不在同一个 mapper 文件中。',
    },
  ],
  [
    /< \/? ?(IF|WHERE|FOREACH|CHOOSE|TRIM|SET) (>|[A-Z]+ =)/,
    {
      en: 'MyBatis tags are read only inside a <select>, <update>, <delete> or <insert>.',
      zh: 'MyBatis 标签必须位于 <select>、<update>、<delete> 或 <insert> 之内。',
    },
  ],
  [
    /\bIN [:?%#]/,
    { en: 'Put the placeholder after IN in parentheses.', zh: '请给 IN 之后的占位符加上括号。' },
  ],
  [
    /& (LT|GT) ;/,
    {
      en: 'XML entities are read only inside the tags of a mapper.',
      zh: 'XML 实体只能在 mapper 的标签之内读取。',
    },
  ],
  [
    /\bGROUP BY ((?!ORDER|SELECT)\S+ ){1,40}(ASC|DESC)\b/,
    {
      en: 'Write ASC and DESC in ORDER BY, not in GROUP BY.',
      zh: 'ASC 和 DESC 应写在 ORDER BY 中，而不是 GROUP BY 中。',
    },
  ],
];

const DASHES: Localized = {
  en: 'Two dashes start a comment only when a space follows them.',
  zh: '两个连字符之后必须有空格才表示注释。',
};

/** Why a statement has failed, here or on a server: mostly another database's dialect. */
export function likelyCause(sql: string, mode?: SqlMode): Localized | undefined {
  const tokens = tokenize(sql, mode).filter((token) => !isTrivia(token));
  const words = tokens.map((token) => token.key || token.text[0]).join(' ');
  const wide = tokens.find(({ kind, text }) => kind === 'word' && /^[！-～]+$/.test(text));
  if (wide) return fullWidth(wide.text, wide.text.normalize('NFKC'));
  const slip = SLIPS.find(([pattern]) => pattern.test(words));
  if (slip) return slip[1];
  const [, dialect, theirs, ours] = FOREIGN_SYNTAX.find(([pattern]) => pattern.test(words)) ?? [];
  if (dialect) {
    const [en, zh] = ours
      ? [`for ${theirs}, write ${ours}`, `请把 ${theirs} 改为 ${ours}`]
      : [`MySQL has no ${theirs}`, `MySQL 没有 ${theirs}`];
    return {
      en: `This looks like ${dialect}, not MySQL: ${en}.`,
      zh: `这像是 ${dialect} 的语法，而不是 MySQL：${zh}。`.replaceAll(' or ', ' 或 '),
    };
  }
  return tokens.some(({ key, start }) => key === '-' && sql[start + 1] === '-') ? DASHES : undefined;
}
