import type { Command } from 'commander';
import { UserError } from '../../support/errors.js';
import { readTextFile } from '../../support/text-file.js';
import { addSizeOption } from '../analysis-options.js';
import {
  addConnectionOptions,
  budgetSecondsFrom,
  connectionFrom,
  type ConnectionOptions,
} from '../connection-options.js';
import { addEncodingOption } from '../options.js';
import { runCommand } from '../run.js';
import { statementPath } from '../statement-path.js';

interface Options extends ConnectionOptions {
  encoding?: string;
  maxMegabytes?: number;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .description('run a read-only query and store its rows for analysis')
    .argument('<file>', 'a .sql file with one query, or - for standard input', statementPath);
  addEncodingOption(addSizeOption(addConnectionOptions(command))).action((file: string, options: Options) =>
    runCommand(options, async ({ signal, progress }) => {
      const connection = connectionFrom(options);
      if (!connection) throw new UserError('Name the database with --db.');
      const { runQuery } = await import('../../analysis/results/run-query.js');
      const { storedOutcome } = await import('../results-text.js');
      const { maxMegabytes, encoding } = options;
      const limits = { maxMegabytes, budgetSeconds: budgetSecondsFrom(options) };
      return storedOutcome(
        await runQuery(await readTextFile(file, encoding), connection, { ...limits, signal, progress }),
      );
    }),
  );
}
