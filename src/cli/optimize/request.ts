import { basename, dirname, resolve } from 'node:path';
import { compact } from 'es-toolkit';
import { findConfirmedKeys } from '../../database/shard-keys-file.js';
import { readShardRules } from '../../engines/registry.js';
import type { OptimizeRequest } from '../../optimizer/request.js';
import { tableContextSchema } from '../../optimizer/table-context.js';
import { builtInEntries } from '../../rules/library.js';
import { workOfFile } from '../../sql/file.js';
import { UserError } from '../../support/errors.js';
import type { Language } from '../../support/language.js';
import { readStored } from '../../support/stored-json.js';
import { readTextFile } from '../../support/text-file.js';
import { workIn } from '../../workload/app-log.js';
import { readProjectFiles, readSchemas } from '../../workload/project-files.js';
import { budgetSecondsFrom, connectionFrom, type ConnectionOptions } from '../connection-options.js';
import { modelConfigFrom, type ModelOptions } from '../model-options.js';
import { localeLanguage, optionalFile } from '../options.js';
import { statementPath } from '../statement-path.js';

export interface OptimizeOptions extends ConnectionOptions, ModelOptions {
  schema?: string[];
  twin?: boolean;
  indexes: boolean;
  engine?: string;
  encoding?: string;
  param?: string[];
  explain?: string;
  shards?: string;
  tableCtx?: string;
  rules?: string[];
  candidate?: string[];
  accept?: string[];
  mode?: 'auto' | 'interactive';
  thresholdPercent?: number;
  maxRounds?: number;
  maxTables?: number;
  allAgents?: boolean;
  resume?: string;
  language?: Language;
  verbose?: boolean;
  markdown?: boolean;
  migration?: string;
  json?: boolean;
}

/** A slow log with more is better ranked first. */
const FEW_STATEMENTS = 20;

/** `file` is there unless the user named just that one. */
type FileRequest = OptimizeRequest & { readonly file?: string };

/** A request for each file, so that one file's own DDL never applies to another's statements. */
export async function requestsFrom(
  paths: readonly string[],
  options: OptimizeOptions,
  warn: (message: string) => void,
): Promise<FileRequest[]> {
  if (paths.length > 0 && options.resume !== undefined)
    throw new UserError('Name a file, or a case with --resume, but not both.');
  if (paths.length === 0 && options.resume === undefined)
    throw new UserError('Name a file or a folder, or - for standard input.');
  const shared = await sharedFrom(options, warn);
  if (paths.length === 0) return [{ ...shared, statements: [], confirmedKeys: await findConfirmedKeys('.') }];

  const files = await statementFiles(paths, options.encoding);
  if (files.length > 1 && (options.explain ?? options.candidate))
    throw new UserError(
      'A pasted plan or a rewrite of your own belongs to one statement, not to several files.',
    );
  for (const { name, text, statements } of files) {
    if (statements.length > FEW_STATEMENTS && /^# Query_time:/m.test(text))
      warn(
        `${name} holds ${statements.length} statements. "shardwise workload" groups them, and takes the costliest.`,
      );
  }
  const params = paramsFrom(options.param);
  return Promise.all(
    files.map(async ({ name, statements, schemas }) => {
      const source = name === '-' ? undefined : resolve(name);
      return {
        ...shared,
        file: paths.length === 1 && paths[0] === name ? undefined : name,
        source,
        statements: statements.map((each) => ({ ...each, params: { ...each.params, ...params } })),
        schemas: [...shared.schemas, ...schemas],
        confirmedKeys: await findConfirmedKeys(source ? dirname(source) : '.'),
      };
    }),
  );
}

async function statementFiles(paths: readonly string[], encoding: string | undefined) {
  const files = (await readProjectFiles(paths.map(statementPath), '**/*.{sql,xml}', encoding))
    .map((file) => ({ ...file, ...workIn(file) }))
    .filter(({ statements }) => statements.length > 0);
  if (files.length === 0) throw holdsNoWork(paths.join(', '));
  return files;
}

const holdsNoWork = (name: string) =>
  new UserError(
    `${name === '-' ? 'Standard input' : name} holds no SELECT, UPDATE, DELETE or INSERT … SELECT.`,
  );

async function sharedFrom(options: OptimizeOptions, warn: (message: string) => void) {
  const { encoding, accept: accepted } = options;
  const connection = connectionFrom(options);
  const unknownRule = accepted?.find((rule) => !builtInEntries().some(({ id }) => id === rule));
  if (unknownRule !== undefined)
    throw new UserError(`There is no rule ${unknownRule}. Give --accept the id that the report names.`);
  const readAll = (names: readonly string[] = []) =>
    Promise.all(names.map(async (name) => ({ name, text: await readTextFile(name, encoding) })));

  const isSnapshot = (name: string) => basename(name) === 'table_ctx.json';
  const tableCtx = options.tableCtx ?? options.schema?.find(isSnapshot);
  const schemaPaths = options.schema?.filter((name) => name !== tableCtx) ?? [];
  const schemas = await readSchemas(schemaPaths, { encoding, warn });
  const [shardRules, second] = compact([
    await optionalFile(options.shards, encoding),
    ...schemas.filter(({ text }) => readShardRules(text)),
  ]);
  if (second)
    throw new UserError(`${shardRules!.name} and ${second.name} both hold shard rules. Give one file.`);
  const proposals = (await readAll(options.candidate)).flatMap(({ name, text }) => {
    const work = workOfFile(text);
    if (work.length === 0) throw holdsNoWork(name);
    return work.map((statement) => statement.text);
  });
  return {
    language: options.language ?? localeLanguage(),
    settings: {
      mode: options.mode,
      threshold_percent: options.thresholdPercent,
      max_rounds: options.maxRounds,
      max_tables: options.maxTables,
      indexes: options.indexes,
      all_agents: options.allAgents,
    },
    schemas: schemas.filter((each) => each !== shardRules || /\bCREATE\s+TABLE\b/i.test(each.text)),
    connection,
    twin: options.twin,
    engine: options.engine,
    budgetSeconds: budgetSecondsFrom(options),
    pastedPlan: (await optionalFile(options.explain, encoding))?.text,
    shardRules,
    tableContext: tableCtx === undefined ? undefined : await readTableContext(tableCtx),
    accepted,
    proposals,
    libraries: await readAll(options.rules),
    model: modelConfigFrom(options),
    resume: options.resume,
  } satisfies Partial<OptimizeRequest>;
}

/** `name=value`, `2=value`, or a bare value for the next position. A mapper's names may be `user.ids[0]`. */
export function paramsFrom(given: readonly string[] = []): Record<string, string> {
  let position = 0;
  return Object.fromEntries(
    given.map((text) => {
      const [, name = String(++position), value = text] = /^:?([\p{L}\p{N}_.[\]]+)=([^]*)$/u.exec(text) ?? [];
      return [name, value];
    }),
  );
}

async function readTableContext(path: string) {
  const context = await readStored(path, tableContextSchema);
  if (context) return context;
  throw new UserError(`Cannot read ${path}: there is no such file.`);
}
