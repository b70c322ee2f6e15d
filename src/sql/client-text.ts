import { clientCommandAt } from './client-commands.js';
import { Scanner } from './lexer.js';
import { withLineFeeds } from './line-breaks.js';

const PROMPTS = [
  /(?:mysql|MySQL|MariaDB|obclient|tidb|TiDB)(?: ?\[[^\]\n]{0,80}\]| ?\([^)\n]{0,80}\))?/,
  /\(?\w+@[\w.:-]+\)?[ \d:]{0,20}\[[^\]\n]{0,80}\] ?/,
  // MySQL Shell and mycli.
  /MySQL [^\n>]{0,120} SQL /,
  /(?:mysql|MySQL|MariaDB) \w+@[\w.:()-]{1,120}/,
];
const PROMPT = new RegExp(`^[ \\t]*(?:${PROMPTS.map(({ source }) => source).join('|')})> ?`);
const CONTINUATION = /^[ \t]*(?:->|'>|">|`>|\/\*>) ?/;
/** A continuation that was copied without its prompt. Before a path, the arrow is JSON's. */
const LONE_ARROW = /^ {4}-> (?![ \t]*['"]\$)/;
const FIRST_SIGN = new RegExp(`${PROMPT.source}|${LONE_ARROW.source}`, 'm');
const STATEMENT_ENDED = /(?:;|\\[gGc])\s*(?:(?:--|#).*)?$|^\s*use\s+\S+\s*$/i;
const STATEMENT_STARTS = /^\s*(?:SELECT|WITH|UPDATE|DELETE|INSERT|CREATE(?! \w+:))\s/i;
const SLOW_LOG_BANNER =
  /^(?:.{1,300}, Version: .{1,300} started with:|(?:Tcp|TCP) [Pp]ort: .*|Time\s+Id\s+Command\s+Argument)$/gm;
const CODE_FENCE = /^```\w*[ \t]*$/gm;

const blank = (text: string) => ' '.repeat(text.length);

/**
 * Blanks what a client, a slow log or a chat put around the SQL: prompts, results, banners and fences.
 * Every offset stays where it was.
 */
export function blankClientText(source: string): string {
  let text = withLineFeeds(source);
  if (/^\s*```\w*\s/.test(text)) text = text.replace(CODE_FENCE, blank);
  if (text.includes('# Query_time:')) return text.replace(SLOW_LOG_BANNER, blank);
  const first = text.search(FIRST_SIGN);
  if (first < 0) return text;

  // The client's greeting has apostrophes, so it goes before asking whether the prompt is only quoted.
  const greeting = text.slice(0, first).includes('Welcome to the ');
  if (!greeting && isQuotedOrCommented(text, first)) return text;
  let state: 'script' | 'typing' | 'output' = greeting ? 'output' : 'script';
  return text.replace(/[^\r\n]+/g, (line) => {
    const prompt = (PROMPT.exec(line) ?? (state === 'typing' ? CONTINUATION : LONE_ARROW).exec(line))?.[0];
    if (state === 'output' && !PROMPT.test(line) && !STATEMENT_STARTS.test(line)) return blank(line);
    const typed = line.slice(prompt?.length);
    const isCommand = state !== 'typing' && clientCommandAt(typed.trim(), 0);
    if (PROMPT.test(line) || state !== 'script')
      state = isCommand || STATEMENT_ENDED.test(typed) ? 'output' : 'typing';
    return blank(prompt ?? '') + typed;
  });
}

function isQuotedOrCommented(text: string, offset: number): boolean {
  const scanner = new Scanner(text);
  let token = scanner.next();
  while (token.end <= offset) token = scanner.next();
  return token.start < offset;
}
