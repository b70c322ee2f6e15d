import { applyEdits } from '../sql/edits.js';
import { isTrivia, tokenize, valueOf } from '../sql/lexer.js';
import { quoteString } from '../sql/quote.js';

const CUT = '***';
/** As Spider, FEDERATED and CONNECT write a password inside a table option. */
const IN_TEXT: readonly (readonly [RegExp, string])[] = [
  [/\b(password\s*=?\s*)(["'])(?:\\.|(?!\2).)*\2/gis, `$1$2${CUT}$2`],
  [/\b((?:password|pwd)\s*=\s*)(?:\{[^}]*\}|[^\s"';,][^;,]*)/gi, `$1${CUT}`],
  [/(:\/\/[^:/@\s]*:).*@/gs, `$1${CUT}@`],
];

/** DDL without the passwords that its table options may hold. */
export function withoutPasswords(ddl: string): string {
  if (!/password|pwd|:\/\//i.test(ddl)) return ddl;
  const tokens = tokenize(ddl).filter((token) => !isTrivia(token));
  const edits = tokens.flatMap((token, at) => {
    const assigned = tokens[at - 1]?.key === '=';
    const option = tokens[at - (assigned ? 2 : 1)]?.text.replaceAll('`', '') ?? '';
    const { start, end } = token;
    if (assigned && /^REMOTE_PASSWORD$/i.test(option)) return { start, end, text: `'${CUT}'` };
    if (token.kind !== 'string' || !/^(COMMENT|CONNECTION|OPTION_LIST)$/i.test(option)) return [];
    const value = valueOf(token);
    const cut = IN_TEXT.reduce((text, [pattern, replacement]) => text.replace(pattern, replacement), value);
    return cut === value ? [] : { start, end, text: quoteString(cut) };
  });
  return applyEdits(ddl, edits);
}
