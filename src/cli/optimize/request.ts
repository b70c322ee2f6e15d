import { basename, dirname, resolve } from 'node:path';
import { findConfirmedKeys } from '../../database/shard-keys-file.js';
import { readShardRules } from '../../engines/registry.js';
import type { NamedText, OptimizeRequest } from '../../optimizer/request.js';
import { tableContextSchema } from '../../optimizer/table-context.js';
import { workOfFile } from '../../sql/file.js';
import { UserError } from '../../support/errors.js';
import { languageOf, type Language } from '../../support/language.js';
import { readStored } from '../../support/stored-json.js';
import { readTextFile } from '../../support/text-file.js';
import { budgetSecondsFrom, connectionFrom, type ConnectionOptions } from '../connection-options.js';
import { modelConfigFrom, type ModelOptions } from '../model-options.js';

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

export async function requestFrom(
  file: string | undefined,
  options: OptimizeOptions,
): Promise<OptimizeRequest> {
  if ((file === undefined) === (options.resume === undefined))
    throw new UserError('Name a file (- for standard input), or a case with --resume, but not both.');
  const connection = connectionFrom(options);
  const read = async (name: string): Promise<NamedText> => ({
    name,
    text: await readTextFile(name, options.encoding),
  });
  const readAll = (names: readonly string[] = []) => Promise.all(names.map(read));
  const workIn = ({ name, text }: NamedText) => {
    const found = workOfFile(text);
    if (found.length > 0) return found;
    throw new UserError(
      `${name === '-' ? 'Standard input' : name} holds no SELECT, UPDATE, DELETE or INSERT … SELECT.`,
    );
  };

  const own = await readAll(file === undefined ? [] : [file]);
  const isSnapshot = (name: string) => basename(name) === 'table_ctx.json';
  const tableCtx = options.tableCtx ?? options.schema?.find(isSnapshot);
  const schemas = await readAll(options.schema?.filter((name) => name !== tableCtx));
  const ruleFiles = schemas.filter(({ text }) => readShardRules(text));
  const [shardRules, second] = [
    ...(await readAll(options.shards === undefined ? [] : [options.shards])),
    ...ruleFiles,
  ];
  if (second)
    throw new UserError(`${shardRules!.name} and ${second.name} both hold shard rules. Give one file.`);
  const params = paramsFrom(options.param ?? []);
  const path = file === undefined || file === '-' ? undefined : resolve(file);
  return {
    statements: own.flatMap(workIn).map((statement) => ({ ...statement, params })),
    source: path,
    language: options.language ?? languageOf(process.env.LC_ALL || process.env.LANG),
    settings: {
      mode: options.mode,
      threshold_percent: options.thresholdPercent,
      max_rounds: options.maxRounds,
      max_tables: options.maxTables,
      indexes: options.indexes,
      all_agents: options.allAgents,
    },
    schemas: [
      ...schemas.filter((each) => each !== shardRules || /\bCREATE\s+TABLE\b/i.test(each.text)),
      ...own,
    ],
    connection,
    twin: options.twin,
    engine: options.engine,
    budgetSeconds: budgetSecondsFrom(options),
    pastedPlan: options.explain === undefined ? undefined : (await read(options.explain)).text,
    shardRules,
    confirmedKeys: await findConfirmedKeys(path ? dirname(path) : process.cwd()),
    tableContext: tableCtx === undefined ? undefined : await readTableContext(tableCtx),
    accepted: options.accept,
    proposals: (await readAll(options.candidate)).flatMap(workIn).map(({ text }) => text),
    libraries: await readAll(options.rules),
    model: modelConfigFrom(options),
    resume: options.resume,
  };
}

/** `name=value`, `2=value`, or a bare value for the next position. */
function paramsFrom(given: readonly string[]): Record<string, string> {
  let position = 0;
  return Object.fromEntries(
    given.map((text) => {
      const [, name = String(++position), value = text] = /^:?([\p{L}\p{N}_.]+)=([^]*)$/u.exec(text) ?? [];
      return [name, value];
    }),
  );
}

async function readTableContext(path: string) {
  const context = await readStored(path, tableContextSchema);
  if (context) return context;
  throw new UserError(`Cannot read ${path}: there is no such file.`);
}
