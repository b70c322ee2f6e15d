import { join } from 'node:path';
import * as z from 'zod';
import { writeStored } from '../support/stored-json.js';
import { caseFolder, REPORT_FILE, STATE_FILE, type CaseState } from './cases.js';
import { entrySchema } from './entry.js';
import { roundSchema } from './report.js';

export const TABLE_CONTEXT_FILE = 'table_ctx.json';
export const BASELINE_FILE = 'baseline.json';
export const HANDOFF_FILE = 'round_handoff.json';

/** The rest are only for people to look at, and not worth a wait for the disk. */
const READ_BACK = new Set([STATE_FILE, REPORT_FILE, HANDOFF_FILE, TABLE_CONTEXT_FILE, BASELINE_FILE]);

/** All that the next round needs, in this process or in one that resumes the case. */
export const handoffSchema = z.object({
  best_sql: z.string(),
  rounds: z.array(roundSchema),
  entries: z.array(entrySchema),
});
export type Handoff = z.infer<typeof handoffSchema>;

/** Writes one case's artifacts while the work goes on. */
export class CaseStore {
  readonly folder: string;
  readonly #writes: Promise<void>[] = [];

  constructor(public state: CaseState) {
    this.folder = caseFolder(state.case_id);
  }

  /** A failure shows in `update`. Writes to one file land in order. */
  save(file: string, value: object): void {
    const write = writeStored(join(this.folder, file), value, { fsync: READ_BACK.has(file) });
    write.catch(() => undefined);
    this.#writes.push(write);
  }

  /** Records that the case is running. */
  begin(change: Partial<CaseState> = {}): void {
    this.state = { ...this.state, ...change, status: 'running' };
    this.save(STATE_FILE, this.state);
  }

  /** The state is written last, so it never claims more than the folder holds. */
  async update(change: Partial<CaseState>): Promise<void> {
    await Promise.all(this.#writes.splice(0));
    this.state = { ...this.state, ...change };
    await writeStored(join(this.folder, STATE_FILE), this.state);
  }
}
