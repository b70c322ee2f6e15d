import { dirname, resolve } from 'node:path';
import * as z from 'zod';
import { findConfirmedKeys } from '../database/shard-keys-file.js';
import type { NamedText, OptimizeRequest } from '../optimizer/request.js';
import { workOfFile } from '../sql/file.js';
import { UserError } from '../support/errors.js';
import { readTextFile } from '../support/text-file.js';
import type { ToolContext } from './tool.js';

export const schemaInput = z
  .array(z.string())
  .optional()
  .describe('Paths of .sql files with CREATE TABLE statements.');

export const sqlInput = {
  sql: z.string().optional().describe('The statement, after any CREATE TABLE statements that it needs.'),
  file: z.string().optional().describe('Instead of sql: the path of a .sql file or a MyBatis mapper.'),
  schema: schemaInput,
  rules: z.array(z.string()).optional().describe("Paths of the user's own .md rule libraries."),
};

/** Answers quote their input, so a tool must not become a way to read any file. */
export function readFiles(paths: readonly string[] = [], folder: string, extensions = ['.sql', '.ddl']) {
  return Promise.all(
    paths.map(async (name): Promise<NamedText> => {
      if (!extensions.some((extension) => name.toLowerCase().endsWith(extension))) {
        throw new UserError(`Cannot read ${name}: its name must end in ${extensions.join(' or ')}.`);
      }
      return { name, text: await readTextFile(resolve(folder, name)) };
    }),
  );
}

export async function requestFor(
  { sql, file, schema, rules }: z.infer<z.ZodObject<typeof sqlInput>>,
  { folder, language, database }: ToolContext,
): Promise<OptimizeRequest> {
  if (Boolean(sql) === Boolean(file)) throw new UserError('Give either sql or file.');
  const own = file ? (await readFiles([file], folder, ['.sql', '.xml']))[0]! : { name: 'sql', text: sql! };
  const statements = workOfFile(own.text);
  if (statements.length === 0)
    throw new UserError(`${own.name} holds no SELECT, UPDATE, DELETE or INSERT … SELECT.`);

  const source = file ? resolve(folder, file) : undefined;
  const files = {
    schemas: [...(await readFiles(schema, folder)), own],
    libraries: await readFiles(rules, folder, ['.md']),
    confirmedKeys: await findConfirmedKeys(source ? dirname(source) : folder),
  };
  const { settings: connection, engine, budgetSeconds } = (await database()) ?? {};
  return { statements, source, language, ...files, connection, engine, budgetSeconds };
}
