import { InvalidArgumentError, Option, type Command } from 'commander';
import { LANGUAGES } from '../../support/language.js';
import { addConnectionOptions, addSandboxOption } from '../connection-options.js';
import { addModelOptions } from '../model-options.js';
import type { OptimizeOptions } from '../optimize/request.js';
import { addEncodingOption, addSchemaOption, addShardOptions, repeated } from '../options.js';
import { runCommand } from '../run.js';
import { wholeNumber } from '../whole-number.js';

function percent(text: string): number {
  if (/^\d{1,2}(\.\d+)?$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a number from 0 up to, but not including, 100.');
}

export function define(command: Command): void {
  command
    .description('find the fastest equivalent of each statement in a file, and the indexes for it')
    .argument('[file...]', '.sql files, MyBatis mappers, logs or folders; - is standard input');
  addEncodingOption(addShardOptions(addSandboxOption(addConnectionOptions(addSchemaOption(command)))))
    .option('--twin', 'measure indexes on a throw-away local server with synthetic rows')
    .option('--no-indexes', 'rewrite only: advise and try no index')
    .option(
      '--param <name=value>',
      'a sample value for a placeholder, by name or position; may be repeated',
      repeated,
    )
    .option('--explain <file>', 'the output of EXPLAIN, copied from a client')
    .option('--table-ctx <file>', 'the table_ctx.json of an earlier case, in place of a server')
    .option('--rules <file>', 'a Markdown library of your own rules; may be repeated', repeated)
    .option(
      '--candidate <file>',
      'a rewrite of your own, to test and time with the rest; may be repeated',
      repeated,
    )
    .option(
      '--accept <rule>',
      "accept a conditional rule's assumption about the data; may be repeated",
      repeated,
    )
    .addOption(
      new Option('--mode <mode>', 'interactive asks before each further round').choices([
        'auto',
        'interactive',
      ]),
    )
    .option('--threshold-percent <percent>', 'the saving that ends the search (default: 20)', percent)
    .option('--max-rounds <count>', 'the most rounds of the search (default: 3)', wholeNumber(1))
    .option(
      '--max-tables <count>',
      'the most tables to get statistics and index advice (default: 20)',
      wholeNumber(1),
    )
    .option('--resume <case>', 'go on with a case that was interrupted')
    .addOption(new Option('--language <code>', 'by default, that of the locale').choices(LANGUAGES))
    .option('--verbose', 'list every candidate')
    .option('--markdown', 'print Markdown, for a pull request')
    .option('--migration <file>', 'write the indexes and their rollback to a new file');
  addModelOptions(command)
    .option('--all-agents', 'call the model in all five roles, even where it cannot change the outcome')
    .action((paths: string[], options: OptimizeOptions) =>
      runCommand(options, async (invocation) => {
        const { runOptimize } = await import('../optimize/run.js');
        return runOptimize(paths, options, invocation);
      }),
    );
}
