import type { Command } from 'commander';
import type { NamedText } from '../optimizer/request.js';
import { languageOf, type Language } from '../support/language.js';
import { readTextFile } from '../support/text-file.js';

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

export function addEngineOption(command: Command): Command {
  return command.option('--engine <name>', 'the engine, when the DDL or the server does not tell');
}

export function addShardOptions(command: Command): Command {
  return addEngineOption(command).option('--shards <file>', "a Vitess VSchema, or ShardingSphere's rules");
}

/** The file that an option names, if it was given. */
export async function optionalFile(
  name: string | undefined,
  encoding?: string,
): Promise<NamedText | undefined> {
  return name === undefined ? undefined : { name, text: await readTextFile(name, encoding) };
}

export function addEncodingOption(command: Command): Command {
  return command.option('--encoding <name>', 'of the files that have no byte order mark (default: utf-8)');
}
