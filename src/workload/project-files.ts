import { readFile, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { glob } from 'tinyglobby';
import type { NamedText } from '../optimizer/request.js';
import { UserError } from '../support/errors.js';
import { readTextFile } from '../support/text-file.js';
import { definitionsIn } from './file-definitions.js';
import { gather } from './project-schema.js';

const NOT_SOURCES = '**/{node_modules,vendor,target}/**';

export async function isFolder(path: string): Promise<boolean> {
  return (await stat(path).catch(() => undefined))?.isDirectory() ?? false;
}

/** Each named file, and those of each named folder that match `pattern`, in the order of their names. */
export async function readProjectFiles(
  paths: readonly string[],
  pattern: string,
  encoding?: string,
): Promise<NamedText[]> {
  const files = new Map<string, NamedText>();
  for (const path of paths) {
    for (const name of (await isFolder(path)) ? await filesIn(path, pattern) : [path])
      files.set(resolve(name), { name, text: await readTextFile(name, encoding) });
  }
  return [...files.values()];
}

async function filesIn(folder: string, pattern: string): Promise<string[]> {
  const found = await glob(pattern, { cwd: folder, ignore: NOT_SOURCES, caseSensitiveMatch: false });
  const inOrder = new Intl.Collator('en', { numeric: true });
  const names: string[] = [];
  for (const name of found.sort((a, b) => inOrder.compare(a, b)).map((each) => join(folder, each))) {
    // A project's other XML may be in any encoding.
    if (!/\.xml$/i.test(name) || /<\0?m\0?a\0?p\0?p\0?e\0?r/.test(await readFile(name, 'latin1')))
      names.push(name);
  }
  return names;
}

/** A file is taken whole. A folder gives what its migrations add up to, without their way back. */
export async function readSchemas(
  paths: readonly string[],
  { encoding, warn }: { encoding?: string | undefined; warn: (message: string) => void },
): Promise<NamedText[]> {
  const schemas: NamedText[] = [];
  for (const path of paths) {
    const files = await readProjectFiles([path], '**/*.{sql,ddl}', encoding);
    if (!(await isFolder(path))) {
      schemas.push(...files);
      continue;
    }
    const definitions = files.flatMap(({ name, text }) => definitionsIn(resolve(name), text));
    if (definitions.length === 0) throw new UserError(`${path} holds no .sql file that defines a table.`);
    const { sources, ambiguous } = gather(resolve(path, 'statement.sql'), [], definitions);
    for (const { table, paths: rivals } of ambiguous)
      warn(`${table} is left out, as ${rivals.join(' and ')} define it differently.`);
    schemas.push(...sources);
  }
  return schemas;
}
