import { Option, type Command } from 'commander';
import { LANGUAGES, type Language } from '../../support/language.js';
import { runCommand } from '../run.js';

interface Options {
  global?: boolean;
  check?: boolean;
  language: Language;
}

export function define(command: Command): void {
  command
    .description('set up OpenCode to use Shardwise')
    .command('install')
    .description('write the MCP entry, the sql-distributed skill and the five sql-dis-* agents')
    .argument('[project]', "the project's folder", '.')
    .option('--global', "write to OpenCode's own configuration folder, for every project")
    .option('--check', 'write nothing; exit 1 if a file is missing, broken or out of date')
    .addOption(new Option('--language <code>', "the agents' explanations").choices(LANGUAGES).default('en'))
    .action((project: string, options: Options) =>
      runCommand(command.opts(), async () => {
        const { install } = await import('../opencode/install.js');
        const files = await install({ ...options, project });
        const ok = !options.check || files.every(({ status }) => status === 'current');
        const lines = files.map(({ path, status, problem, backup }) =>
          [status.padEnd(8), path, problem && `(${problem})`, backup && `(the old text is in ${backup})`]
            .filter(Boolean)
            .join(' '),
        );
        return { json: { ok, files }, text: () => lines.join('\n'), exitCode: ok ? 0 : 1 };
      }),
    );
}
