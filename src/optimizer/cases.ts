import { randomBytes } from 'node:crypto';
import { mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';
import { verdictSchema } from '../gate/verdict.js';
import { UserError } from '../support/errors.js';
import { homePath } from '../support/home.js';
import { withLock } from '../support/lock.js';
import { readStored } from '../support/stored-json.js';
import { reportSchema, type Report } from './report.js';
import { settingsSchema } from './settings.js';

export const STATE_FILE = 'workflow_state.json';
export const REPORT_FILE = 'report.json';
export const STATEMENT_FILE = 'user.sql';

export const caseStateSchema = z.object({
  case_id: z.string(),
  started_at: z.string(),
  /** A process that was killed leaves `running`. */
  status: z.enum(['running', 'completed', 'cancelled', 'failed', 'manual_intervention']),
  settings: settingsSchema,
  source: z.string().optional(),
  line: z.number(),
  /** The start of the statement, on one line. */
  title: z.string(),
  connection: z.string().optional(),
  environment: z
    .object({
      engine: z.string(),
      version: z.string().optional(),
      sql_mode: z.string(),
      privileges: z.array(z.string()),
      sandbox: z.boolean(),
    })
    .optional(),
  /** What the statement's file had set before it, and its sample values. */
  session: z
    .object({
      database: z.string(),
      sqlMode: z.string(),
      timeZone: z.string(),
      variables: z.record(z.string(), z.string()),
      params: z.record(z.string(), z.string()),
    })
    .partial()
    .optional(),
  verdict: verdictSchema.optional(),
  speedup: z.number().nullable().optional(),
});
export type CaseState = z.infer<typeof caseStateSchema>;

const CASE_ID = /^\d{8}-\d{9}-[\da-f]{6}$/;

/** Ids sort by age. */
export function newCaseId(): string {
  const digits = new Date().toISOString().replace(/\D/g, '');
  return `${digits.slice(0, 8)}-${digits.slice(8)}-${randomBytes(3).toString('hex')}`;
}

export function caseFolder(id: string): string {
  if (!CASE_ID.test(id)) throw new UserError(`"${id}" is not the id of a case.`);
  return homePath('cases', id);
}

export async function createCaseFolder(id: string, sql: string): Promise<void> {
  await mkdir(caseFolder(id), { recursive: true, mode: 0o700 });
  await writeFileAtomic(join(caseFolder(id), STATEMENT_FILE), sql, { mode: 0o400 });
}

export function withCaseLock<T>(id: string, work: (lost: AbortSignal) => Promise<T>): Promise<T> {
  return withLock(caseFolder(id), `Another run is working on the case ${id}.`, work);
}

export function readCaseState(id: string): Promise<CaseState | undefined> {
  return readStored(join(caseFolder(id), STATE_FILE), caseStateSchema);
}

/** Undefined for a case that did not finish. */
export function readCaseReport(id: string): Promise<Report | undefined> {
  return readStored(join(caseFolder(id), REPORT_FILE), reportSchema);
}

/** The newest first. A case that cannot be read is left out. */
export async function listCases(limit = 100): Promise<CaseState[]> {
  await mkdir(homePath('cases'), { recursive: true, mode: 0o700 });
  const ids = (await readdir(homePath('cases'))).filter((name) => CASE_ID.test(name)).sort();
  const states = await Promise.allSettled(ids.slice(-limit).reverse().map(readCaseState));
  return states.flatMap((state) => (state.status === 'fulfilled' && state.value ? [state.value] : []));
}

export async function deleteCase(id: string): Promise<void> {
  await withCaseLock(id, () => rm(join(caseFolder(id), STATE_FILE), { force: true }));
  await rm(caseFolder(id), { recursive: true, force: true });
}
