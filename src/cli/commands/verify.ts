import type { Command } from 'commander';
import { readTextFile } from '../../support/text-file.js';
import {
  addConnectionOptions,
  addSandboxOption,
  budgetSecondsFrom,
  connectionFrom,
  type ConnectionOptions,
} from '../connection-options.js';
import { runCommand } from '../run.js';

interface Options extends ConnectionOptions {
  schema?: string[];
  encoding?: string;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .description('look for a tiny database on which two statements differ; exits 1 when there is one')
    .argument('<a>', 'a .sql file with one statement, or - for standard input')
    .argument('<b>', 'the same, with its rewrite')
    .option(
      '--schema <ddl>',
      'a file of CREATE TABLE statements, or a dump; may be repeated',
      (path, all: string[] = []) => [...all, path],
    )
    .option('--encoding <name>', 'of files that are not UTF-8 and have no byte order mark');
  addSandboxOption(addConnectionOptions(command)).action((a: string, b: string, options: Options) =>
    runCommand(options, async ({ signal, progress }) => {
      const { verify, verificationJson } = await import('../../gate/counterexample/verify.js');
      const { verificationText } = await import('../verify-text.js');
      const read = (path: string) => readTextFile(path, options.encoding);
      const verification = await verify({
        original: await read(a),
        candidate: await read(b),
        schemas: await Promise.all((options.schema ?? []).map(read)),
        connection: connectionFrom(options),
        budgetSeconds: budgetSecondsFrom(options),
        signal,
        progress,
      });
      return {
        json: verificationJson(verification),
        text: () => verificationText(verification, [a, b]),
        exitCode: verification.result === 'different' ? 1 : 0,
      };
    }),
  );
}
