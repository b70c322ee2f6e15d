import type { Command } from 'commander';
import { languageOf } from '../../support/language.js';
import { readTextFile } from '../../support/text-file.js';
import { DEFAULT_MAX_INDEXES, DEFAULT_TOP, type WorkloadRequest } from '../../workload/request.js';
import {
  addConnectionOptions,
  addSandboxOption,
  budgetSecondsFrom,
  connectionFrom,
  type ConnectionOptions,
} from '../connection-options.js';
import { runCommand } from '../run.js';
import { wholeNumber } from '../whole-number.js';

type Options = ConnectionOptions &
  Pick<WorkloadRequest, 'encoding' | 'engine' | 'top' | 'maxIndexes' | 'maxIndexMb'> & {
    shards?: string;
    json?: boolean;
  };

export function define(command: Command): void {
  addSandboxOption(addConnectionOptions(command))
    .description('rank the statements of a slow log, and advise one set of indexes for them all')
    .argument(
      '[log]',
      "a slow query log, plain or .gz, or - for standard input (default: the server's performance_schema)",
    )
    .option('--top <n>', 'how many of the costliest groups to optimize', wholeNumber(0), DEFAULT_TOP)
    .option('--max-indexes <n>', 'the most new indexes to advise', wholeNumber(0), DEFAULT_MAX_INDEXES)
    .option('--max-index-mb <n>', 'the most space that they may take together', wholeNumber(1))
    .option('--shards <file>', "a Vitess VSchema, or ShardingSphere's rules")
    .option('--engine <name>', 'the engine, when the server does not tell')
    .option('--encoding <name>', "the log's encoding, such as gbk")
    .action((log: string | undefined, options: Options) =>
      runCommand(options, async (host) => {
        const { rankWorkload } = await import('../../workload/rank.js');
        const { workloadText } = await import('../workload-text.js');
        const { encoding, engine, shards, top, maxIndexes, maxIndexMb } = options;
        const language = languageOf(process.env.LC_ALL || process.env.LANG);
        const connection = connectionFrom(options);
        const budgetSeconds = budgetSecondsFrom(options);
        const shardRules =
          shards === undefined ? undefined : { name: shards, text: await readTextFile(shards) };
        const request = {
          log,
          shardRules,
          encoding,
          engine,
          top,
          maxIndexes,
          maxIndexMb,
          language,
          connection,
          budgetSeconds,
        };
        let report = await rankWorkload(request, host);
        if (connection) {
          const { adviseWorkload } = await import('../../workload/advise.js');
          const { findConfirmedKeys } = await import('../../database/shard-keys-file.js');
          report = await adviseWorkload(
            report,
            { ...request, confirmedKeys: await findConfirmedKeys('.') },
            host,
          );
        }
        return { json: report, text: () => workloadText(report, language) };
      }),
    );
}
