import { randomBytes } from 'node:crypto';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { UserError } from '../../support/errors.js';
import { homePath } from '../../support/home.js';
import { readStored, writeStored } from '../../support/stored-json.js';
import { addressOf, type ConnectionSettings } from '../settings.js';

const changeSchema = z.object({
  /** What may be left on the server. */
  what: z.string(),
  /** The statements that undo it, in order. */
  cleanup: z.array(z.string()),
});
export type Change = z.infer<typeof changeSchema>;

export const journalSchema = z.object({
  id: z.string().regex(/^[0-9a-f]+$/),
  status: z.enum(['not_started', 'started', 'completed', 'completed_with_error']),
  address: z.string(),
  database: z.string().optional(),
  user: z.string(),
  started_at: z.iso.datetime(),
  case_folder: z.string().optional(),
  changes: z.array(changeSchema),
  error: z.string().optional(),
});
export type JournalRecord = z.infer<typeof journalSchema>;

/** An earlier run, or this one, may have left something on a server. Nothing more is written until it is cleaned up. */
export class ManualInterventionError extends UserError {
  constructor(readonly journals: readonly JournalRecord[]) {
    const advice =
      'Run `shardwise cleanup --db URL`, or "Clean Up After Interrupted Runs" in the editor. You may run those statements yourself first.';
    super(`manual_intervention: ${journals.map(describeJournal).join('\n')}\n${advice}`);
  }
}

export function describeJournal({ address, database, started_at, changes, error }: JournalRecord): string {
  return [
    `The run of ${started_at} on ${address}/${database ?? ''} ${error ? `could not clean up. ${error}` : 'has not finished.'}`,
    ...changes.flatMap(({ what, cleanup }) => [
      `  It may have left ${what}.`,
      ...cleanup.map((sql) => `    ${sql};`),
    ]),
  ].join('\n');
}

const pathOf = (id: string) => homePath('journals', `${id}.json`);

/** The record of one run's writes to one database. A change is on disk before it is made. */
export class Journal {
  #record: JournalRecord;

  /** `kept` is false for a server that will be thrown away. */
  constructor(
    record: JournalRecord,
    private readonly kept = true,
  ) {
    this.#record = record;
  }

  static async begin(settings: ConnectionSettings, caseFolder: string | undefined, kept: boolean) {
    const { database, user } = settings;
    const id = randomBytes(4).toString('hex');
    const started_at = new Date().toISOString();
    const journal = new Journal(
      { id, status: 'not_started', address: addressOf(settings), database, user, started_at, changes: [] },
      kept,
    );
    await journal.#save({ case_folder: caseFolder });
    return journal;
  }

  get record(): JournalRecord {
    return this.#record;
  }

  async willMake(change: Change): Promise<void> {
    if (this.#record.changes.some(({ what }) => what === change.what)) return;
    await this.#save({ status: 'started', changes: [...this.#record.changes, change] });
  }

  /** The server refused a change outright, so there is nothing to undo. */
  async neverMade(change: Change): Promise<void> {
    await this.#save({ changes: this.#record.changes.filter(({ what }) => what !== change.what) });
  }

  async completed(): Promise<void> {
    await this.#save({ status: 'completed', error: undefined });
    await rm(pathOf(this.#record.id), { force: true });
  }

  async failed(error: string, left: Change[]): Promise<void> {
    await this.#save({ status: 'completed_with_error', error, changes: left });
  }

  async #save(update: Partial<JournalRecord>): Promise<void> {
    const record = (this.#record = { ...this.#record, ...update });
    if (!this.kept) return;
    await writeStored(pathOf(record.id), record);
    if (record.case_folder) await writeStored(join(record.case_folder, 'journal.json'), record);
  }
}

/** The journals of runs that are still going or that ended badly, oldest first. */
export async function openJournals(): Promise<JournalRecord[]> {
  const files = await readdir(homePath('journals')).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error;
    return [];
  });
  const records = await Promise.all(
    files
      .filter((file) => file.endsWith('.json'))
      .map((file) => readStored(homePath('journals', file), journalSchema)),
  );
  return records
    .filter((record) => record !== undefined)
    .sort((a, b) => a.started_at.localeCompare(b.started_at));
}

export function needsIntervention({ status }: JournalRecord): boolean {
  return status === 'started' || status === 'completed_with_error';
}

export function isJournalOf({ address, database }: JournalRecord, settings: ConnectionSettings): boolean {
  const place = (text: string) => text.toLowerCase().replace(/^(localhost|\[::1\]):/, '127.0.0.1:');
  return place(address) === place(addressOf(settings)) && database === settings.database;
}
