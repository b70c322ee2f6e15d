import type { Command } from 'commander';
import type { SessionsOptions } from '../../sessions/report.js';
import { runCommand } from '../run.js';
import { sessionsText } from '../sessions-text.js';
import { wholeNumber } from '../whole-number.js';

export function define(command: Command): void {
  command
    .description("token use and problems in OpenCode's session logs and Shardwise's own model calls")
    .argument('[store...]', "a data folder, database, export or run stream (default: this machine's logs)")
    .option('--id <id>', 'only this session, or the one that made this call, and those below it')
    .option('--findings', 'add stalls, loops, overflows and other findings to every session')
    .option('--export <file>', 'write the tree with every call to a .json or .csv file')
    .option('--encoding <name>', 'of an export or run stream that is not UTF-8 and has no byte order mark')
    .option('--context-limit <tokens>', "the model's context window, for findings", wholeNumber(1))
    .option('--output-limit <tokens>', "the model's output limit, for the compaction line", wholeNumber(1))
    .option('--max-peak <tokens>', 'exit 1 if a prompt (peak_effective) is larger', wholeNumber(0))
    .option('--max-context <tokens>', 'exit 1 if a context (peak_context_total) is larger', wholeNumber(0))
    .option('--max-calls <count>', 'exit 1 if a session made more calls', wholeNumber(0))
    .option(
      '--max-total <tokens>',
      "exit 1 if a session's prompts (sum_effective) add up to more",
      wholeNumber(0),
    )
    .action((paths: string[], options: SessionsOptions & { json?: boolean }) =>
      runCommand(options, async (invocation) => {
        const { reportSessions } = await import('../../sessions/report.js');
        const report = await reportSessions(paths, options, invocation);
        const isPartial = report.unreadable.length > 0 && options.id === undefined;
        const exitCode = isPartial ? 2 : report.over_budget.length > 0 ? 1 : 0;
        return { json: report, text: () => sessionsText(report), exitCode };
      }),
    );
}
