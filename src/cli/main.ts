#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { reportFailure } from './run.js';

/** Each name is a file in ./commands that exports `define`. */
const COMMANDS = [
  'optimize',
  'verify',
  'check',
  'workload',
  'cleanup',
  'replay',
  'sessions',
  'investigate',
  'query',
  'analyze',
  'results',
  'mcp',
  'opencode',
];

interface CommandFile {
  define: (command: Command) => void;
}

// A reader such as `head` may close a pipe early. The run must still end in order, and clean up.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

const program = new Command('shardwise')
  .description(manifest.description)
  .version(manifest.version)
  // reportFailure prints it, without any password.
  .configureOutput({ outputError: () => undefined })
  .exitOverride();
const asked = COMMANDS.filter((name) => name === process.argv[2]);

try {
  for (const name of asked.length > 0 ? asked : COMMANDS) {
    const { define } = (await import(`./commands/${name}.ts`)) as CommandFile;
    define(program.command(name).option('--json', 'print one JSON object on standard output'));
  }
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError && error.exitCode === 0)) reportFailure(error);
}
