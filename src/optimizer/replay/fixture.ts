import { existsSync } from 'node:fs';
import { cp, mkdir, readdir, writeFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import * as z from 'zod';
import { readBriefs, type LoggedBrief } from '../../agents/brief-log.js';
import { distributedContextSchema, type DistributedContext } from '../../catalog/shard-evidence.js';
import { baselineSchema, type Baseline } from '../../gate/measurements.js';
import { UserError } from '../../support/errors.js';
import { readStored, writeStored } from '../../support/stored-json.js';
import { readTextFile } from '../../support/text-file.js';
import { BASELINE_FILE, TABLE_CONTEXT_FILE } from '../case-store.js';
import { STATEMENT_FILE } from '../cases.js';
import { CALLS_FOLDER } from '../reporting/report-of.js';
import { tableContextSchema, type TableContext } from '../table-context.js';

const FACTS = 'distributed_context_facts.json';

/** A case as a replay needs it. */
export interface Fixture {
  readonly name: string;
  readonly sql: string;
  readonly baseline?: Baseline;
  readonly tableContext: TableContext;
  readonly facts: DistributedContext;
  readonly briefs: readonly LoggedBrief[];
  /** The folder of its call log. */
  readonly calls: string;
}

/** Reads a fixture, or a case folder, whose facts are still inside its table context. */
export async function readFixture(folder: string): Promise<Fixture> {
  const read = <T>(file: string, schema: z.ZodType<T>) => readStored(join(folder, file), schema);
  const tableContext = await read(TABLE_CONTEXT_FILE, tableContextSchema);
  if (!tableContext)
    throw new UserError(`${folder} is neither a fixture nor a case: it has no ${TABLE_CONTEXT_FILE}.`);
  const facts = (await read(FACTS, distributedContextSchema)) ?? tableContext.distributed_context;
  if (!facts) throw new UserError(`${folder} has no ${FACTS}.`);
  const calls = join(folder, CALLS_FOLDER);
  if (!existsSync(calls))
    throw new UserError(`${folder} was run with no model, so there is nothing to replay.`);
  return {
    name: basename(resolve(folder)),
    sql: (await readTextFile(join(folder, STATEMENT_FILE))).trim(),
    baseline: await read(BASELINE_FILE, baselineSchema),
    tableContext,
    facts,
    briefs: await readBriefs(calls),
    calls,
  };
}

export async function claimFolder(folder: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  if ((await readdir(folder)).length > 0)
    throw new UserError(`${folder} is not empty. Save to a new folder.`);
}

/** It holds the statement, DDL, statistics and calls, and nothing of the connection. */
export async function writeFixture(folder: string, fixture: Fixture): Promise<void> {
  const { sql, baseline, tableContext, facts, calls } = fixture;
  await writeFile(join(folder, STATEMENT_FILE), `${sql}\n`);
  if (baseline) await writeStored(join(folder, BASELINE_FILE), baseline);
  await writeStored(join(folder, TABLE_CONTEXT_FILE), {
    ...tableContext,
    distributed_context: undefined,
    warnings: [],
  });
  await writeStored(join(folder, FACTS), facts);
  await cp(calls, join(folder, CALLS_FOLDER), { recursive: true });
}
