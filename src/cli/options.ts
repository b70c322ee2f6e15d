import type { Command } from 'commander';
import { languageOf, type Language } from '../support/language.js';

/** Collects the values of an option that may be given more than once. */
export const repeated = (value: string, before: string[] = []): string[] => [...before, value];

export const localeLanguage = (): Language => languageOf(process.env.LC_ALL || process.env.LANG);

/** Read its paths with `readSchemas`. */
export function addSchemaOption(command: Command): Command {
  return command.option(
    '--schema <ddl>',
    'CREATE TABLE statements, a dump or a folder of migrations; may be repeated',
    repeated,
  );
}

export function addEncodingOption(command: Command): Command {
  return command.option('--encoding <name>', 'of files that are not UTF-8 and have no byte order mark');
}
