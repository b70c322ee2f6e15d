import { dirname, resolve } from 'node:path';
import * as z from 'zod';
import { findConfirmedKeys } from '../database/shard-keys-file.js';
import type { NamedText, OptimizeRequest } from '../optimizer/request.js';
import { UserError } from '../support/errors.js';
import { readTextFile } from '../support/text-file.js';
import { workIn } from '../workload/app-log.js';
import { isFolder, readSchemas } from '../workload/project-files.js';
import type { ToolContext } from './tool.js';

export const schemaInput = z
  .array(z.string())
  .optional()
  .describe('Paths of .sql files with CREATE TABLE statements, or of migration folders.');

export const sqlInput = {
  sql: z.string().optional().describe('The statement, after any CREATE TABLE statements that it needs.'),
  file: z.string().optional().describe('Instead of sql: the path of a .sql file or a MyBatis mapper.'),
  schema: schemaInput,
  rules: z.array(z.string()).optional().describe("Paths of the user's own .md rule libraries."),
};

/** Answers quote their input, so a tool must not become a way to read any file. */
function permittedPath(name: string, folder: string, extensions: readonly string[]): string {
  if (extensions.some((extension) => name.toLowerCase().endsWith(extension))) return resolve(folder, name);
  if (/^\s*CREATE\s/i.test(name))
    throw new UserError('Give a path here. DDL itself goes before the statement.');
  throw new UserError(`Cannot read ${name}: its name must end in ${extensions.join(' or ')}.`);
}

/** The paths of files with one of `extensions`, or of folders. */
export function permittedPaths(names: readonly string[], folder: string, extensions: readonly string[]) {
  return Promise.all(
    names.map(async (name) =>
      (await isFolder(resolve(folder, name)))
        ? resolve(folder, name)
        : permittedPath(name, folder, extensions),
    ),
  );
}

async function readFile(name: string, folder: string, extensions: readonly string[]): Promise<NamedText> {
  return { name, text: await readTextFile(permittedPath(name, folder, extensions)) };
}

export async function readSchemaInput(names: readonly string[] = [], { folder, progress }: ToolContext) {
  return readSchemas(await permittedPaths(names, folder, ['.sql', '.ddl']), { warn: progress });
}

export async function requestFor(
  { sql, file, schema, rules = [] }: z.infer<z.ZodObject<typeof sqlInput>>,
  context: ToolContext,
): Promise<OptimizeRequest> {
  const { folder, language, database } = context;
  if (Boolean(sql) === Boolean(file)) throw new UserError('Give either sql or file.');
  const own = file ? await readFile(file, folder, ['.sql', '.xml']) : { name: 'sql', text: sql! };
  const { statements, schemas } = workIn(own);
  if (statements.length === 0)
    throw new UserError(`${own.name} holds no SELECT, UPDATE, DELETE or INSERT … SELECT.`);

  const source = file ? resolve(folder, file) : undefined;
  const files = {
    schemas: [...(await readSchemaInput(schema, context)), ...schemas],
    libraries: await Promise.all(rules.map((name) => readFile(name, folder, ['.md']))),
    confirmedKeys: await findConfirmedKeys(source ? dirname(source) : folder),
  };
  const { settings: connection, engine = context.engine, budgetSeconds } = (await database()) ?? {};
  return { statements, source, language, ...files, connection, engine, budgetSeconds };
}
