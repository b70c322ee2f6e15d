import type { Command } from 'commander';
import type { AnalysisLimits } from '../analysis/contracts.js';
import type { ReadTool } from '../analysis/results/remote.js';
import { UserError } from '../support/errors.js';
import { repeated } from './options.js';
import { wholeNumber } from './whole-number.js';

export interface AnalysisOptions extends Partial<AnalysisLimits> {
  maxMegabytes?: number;
  readToolName?: string;
  readServer?: string;
  readServerArg?: string[];
}

export function addSizeOption(command: Command): Command {
  return command.option(
    '--max-megabytes <size>',
    'the largest result to store (default: 1024)',
    wholeNumber(1),
  );
}

/** The limits are named as in `AnalysisLimits`, so the options object serves as one. */
export function addAnalysisOptions(command: Command): Command {
  return addReadToolOptions(addSizeOption(command))
    .option('--concurrency <calls>', 'model calls in flight at once (default: 4)', wholeNumber(1))
    .option('--batch-rows <rows>', 'the most rows on a page (default: 2000)', wholeNumber(1))
    .option(
      '--batch-output-max-tokens <count>',
      'the longest summary of a page (default: 1200)',
      wholeNumber(1),
    )
    .option(
      '--reduce-output-max-tokens <count>',
      'the longest merged summary (default: 1600)',
      wholeNumber(1),
    )
    .option('--reduce-group-size <count>', 'summaries merged in one call (default: 8)', wholeNumber(2));
}

export function addReadToolOptions(command: Command): Command {
  return command
    .option('--read-tool-name <name>', "an MCP server's tool that reads results which are not stored here")
    .option('--read-server <url-or-program>', 'that server; a bearer token may be in SHARDWISE_READ_TOKEN')
    .option('--read-server-arg <argument>', "an argument of the server's program; may be repeated", repeated);
}

/** Opens the read tool that the user named, if any, for as long as `work` runs. */
export async function withNamedReadTool<T>(
  options: AnalysisOptions,
  work: (tool?: ReadTool) => Promise<T>,
): Promise<T> {
  const { readToolName, readServer, readServerArg: args = [] } = options;
  if (!readToolName && !readServer) return work();
  if (!readToolName || !readServer) throw new UserError('Give --read-tool-name and --read-server together.');
  const { withReadTool } = await import('../mcp/read-tool.js');
  const server = /^https?:\/\//.test(readServer)
    ? { url: readServer, token: process.env.SHARDWISE_READ_TOKEN }
    : { command: readServer, args };
  return withReadTool({ readToolName, server }, work);
}
