const PROMPT = /^[ \t]*(?:mysql|MySQL|MariaDB|obclient|tidb)(?: ?\[[^\]\n]*\]| ?\([^)\n]*\))?> ?/;
const CONTINUATION = /^ +(?:->|'>|">|`>|\/\*>) ?/;
const STATEMENT_ENDED = /(?:;|\\[gG])\s*(?:(?:--|#).*\s*)?$/;
const SLOW_LOG_BANNER = /^(?:.*, Version: .* started with:|(?:Tcp|TCP) [Pp]ort: .*|Time +Id +Command +Argument)$/gm;

const blank = (text: string) => text.replace(/[^\r\n]/g, ' ');

/**
 * Blanks what a client or a slow log put around the SQL: prompts, results and banners.
 * Every offset stays where it was.
 */
export function blankClientText(text: string): string {
  if (text.includes('# Query_time:')) return text.replace(SLOW_LOG_BANNER, blank);
  if (!new RegExp(PROMPT, 'm').test(text)) return text;

  let state: 'script' | 'typing' | 'output' = 'script';
  return text.replace(/[^\r\n]+/g, (line) => {
    const prompt = PROMPT.exec(line) ?? (state === 'typing' ? CONTINUATION.exec(line) : null);
    if (state === 'output' && !prompt && !/^\s*(?:SELECT|WITH|UPDATE|DELETE|INSERT|CREATE)\s/i.test(line)) return blank(line);
    if (prompt || state !== 'script') state = STATEMENT_ENDED.test(line) ? 'output' : 'typing';
    return prompt ? blank(prompt[0]) + line.slice(prompt[0].length) : line;
  });
}
