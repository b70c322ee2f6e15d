import type { Command } from 'commander';
import { readTextFile } from '../../support/text-file.js';
import {
  addConnectionOptions,
  addSandboxOption,
  budgetSecondsFrom,
  connectionFrom,
  type ConnectionOptions,
} from '../connection-options.js';
import { addEncodingOption, addSchemaOption } from '../options.js';
import { runCommand } from '../run.js';
import { statementPath } from '../statement-path.js';

interface Options extends ConnectionOptions {
  schema?: string[];
  encoding?: string;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .description('look for a tiny database on which two statements differ; exits 1 when there is one')
    .argument('<a>', 'a .sql file with one statement, or - for standard input', statementPath)
    .argument('<b>', 'the same, with its rewrite', statementPath);
  addEncodingOption(addSandboxOption(addConnectionOptions(addSchemaOption(command)))).action(
    (a: string, b: string, options: Options) =>
      runCommand(options, async ({ signal, progress }) => {
        const { verify, verificationJson } = await import('../../gate/counterexample/verify.js');
        const { verificationText } = await import('../verify-text.js');
        const { readSchemas } = await import('../../workload/project-files.js');
        const { encoding, schema = [] } = options;
        const schemas = await readSchemas(schema, { encoding, warn: progress });
        const verification = await verify({
          original: await readTextFile(a, encoding),
          candidate: await readTextFile(b, encoding),
          schemas: schemas.map(({ text }) => text),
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
