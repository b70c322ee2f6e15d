import { withLineFeeds } from './line-breaks.js';
import type { Span } from './tree.js';

const DIRECTIVE = /(?:--|#|\/\*)[ \t]*shardwise-ignore(-file)?(?![\w-])((?:[ \t,]+[A-Za-z][\w-]*\w)*)/g;
const COMMENT_LINE = /^\s*(?:--|#|\/\*|\*|<!--|<(?:select|update|delete|insert)\b[^<]*$|<!\[CDATA\[\s*$)/;

/**
 * Whether a `-- shardwise-ignore [RULE_ID…]` comment covers a statement. It counts inside the statement,
 * after it on its last line, and in the comment lines right above it. `shardwise-ignore-file` counts from
 * the first lines of the file.
 */
export function isSilenced(source: string, statement: Span, ruleId: string): boolean {
  const text = withLineFeeds(source);
  const lineEnd = text.indexOf('\n', statement.end);
  const near = text.slice(startOfComments(text, statement.start), lineEnd < 0 ? undefined : lineEnd);
  const forFile = [...text.slice(0, 2000).matchAll(DIRECTIVE)].filter(([, file]) => file);
  return [...near.matchAll(DIRECTIVE), ...forFile].some(([, , names]) => {
    const ids = names!
      .toUpperCase()
      .split(/[\s,]+/)
      .filter(Boolean);
    return ids.length === 0 || ids.includes(ruleId.toUpperCase());
  });
}

function startOfComments(text: string, start: number): number {
  let from = start === 0 ? 0 : text.lastIndexOf('\n', start - 1) + 1;
  while (from > 1) {
    const above = text.lastIndexOf('\n', from - 2) + 1;
    if (!COMMENT_LINE.test(text.slice(above, from))) break;
    from = above;
  }
  return from;
}
