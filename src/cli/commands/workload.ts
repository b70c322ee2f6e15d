import type { Command } from 'commander';
import { UserError } from '../../support/errors.js';
import { DEFAULT_MAX_INDEXES, DEFAULT_TOP, type WorkloadRequest } from '../../workload/request.js';
import {
  addConnectionOptions,
  addSandboxOption,
  budgetSecondsFrom,
  connectionFrom,
  type ConnectionOptions,
} from '../connection-options.js';
import {
  addEncodingOption,
  addSchemaOption,
  addShardOptions,
  localeLanguage,
  optionalFile,
} from '../options.js';
import { runCommand } from '../run.js';
import { wholeNumber } from '../whole-number.js';

type Options = ConnectionOptions &
  Pick<WorkloadRequest, 'encoding' | 'engine' | 'twin' | 'top' | 'maxIndexes' | 'maxIndexMb'> & {
    schema?: string[];
    shards?: string;
    json?: boolean;
  };

export function define(command: Command): void {
  addEncodingOption(addShardOptions(addSchemaOption(addSandboxOption(addConnectionOptions(command)))))
    .description('rank the statements of a slow log, and advise one set of indexes for them all')
    .argument(
      '[log]',
      "a slow query log, plain or .gz, or - for standard input (default: the server's performance_schema)",
    )
    .option('--twin', 'measure the indexes on a throw-away local server with synthetic rows')
    .option('--top <n>', 'how many of the costliest groups to optimize', wholeNumber(0), DEFAULT_TOP)
    .option('--max-indexes <n>', 'the most new indexes to advise', wholeNumber(0), DEFAULT_MAX_INDEXES)
    .option('--max-index-mb <n>', 'the most space that they may take together', wholeNumber(1))
    .action((log: string | undefined, options: Options) =>
      runCommand(options, async (host) => {
        const { rankWorkload } = await import('../../workload/rank.js');
        const { readSchemas } = await import('../../workload/project-files.js');
        const { workloadText } = await import('../workload-text.js');
        const { encoding, engine, schema = [], shards, twin, top, maxIndexes, maxIndexMb } = options;
        const language = localeLanguage();
        const connection = connectionFrom(options);
        const hasSchema = connection !== undefined || schema.length > 0;
        if (!hasSchema && (twin || shards))
          throw new UserError(`${twin ? '--twin' : '--shards'} needs --db or --schema.`);
        const request = {
          ...{ log, encoding, engine, twin, top, maxIndexes, maxIndexMb, language, connection },
          schemas: await readSchemas(schema, { encoding, warn: host.progress }),
          shardRules: await optionalFile(shards, encoding),
          budgetSeconds: budgetSecondsFrom(options),
        };
        let report = await rankWorkload(request, host);
        if (hasSchema) {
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
