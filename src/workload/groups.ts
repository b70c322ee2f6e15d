import type { Localized } from '../support/language.js';
import { fingerprintOf } from './fingerprint.js';

/** What Shardwise puts before the statements that it sends, which are no part of a workload. */
export const OWN_TAG = /^\/\* shardwise:[\w:]+ \*\/ /;

/** One run of a statement, or the sum of many. */
export interface Executions {
  sql: string;
  database?: string;
  calls: number;
  totalMs: number;
  maxMs: number;
  rowsExamined: number;
  rowsSent: number;
  /** The text is not what ran: it was cut short, or held bytes that are not text. */
  damaged: boolean;
}

/** Statements with one fingerprint. `sql` is the slowest whole one. */
export interface Group extends Executions {
  readonly fingerprint: string;
  sampleMs: number;
  readonly databases: string[];
}

export interface Workload {
  /** By total time, the costliest first. */
  readonly groups: readonly Group[];
  readonly calls: number;
  readonly totalMs: number;
  /** How many cheap groups were let go to bound memory. Their time is still in the totals. */
  readonly dropped: number;
  /** What the source says that it lacks. */
  readonly warnings?: readonly Localized[];
}

/** A statement that ran in this many databases is every tenant's. */
export const MOST_DATABASES = 8;
const MOST_GROUPS = 50_000;
const MOST_CHARACTERS = 24_000_000;

/** A slice of a string keeps all of it alive, and these are slices of large chunks. */
const detached = (text: string) => structuredClone(text);
const sizeOf = ({ fingerprint, sql }: Group) => fingerprint.length + sql.length;

export class Grouper {
  readonly #groups = new Map<string, Group>();
  #characters = 0;
  #calls = 0;
  #totalMs = 0;
  #dropped = 0;

  add(run: Executions): void {
    this.#calls += run.calls;
    this.#totalMs += run.totalMs;
    const fingerprint = fingerprintOf(run.sql);
    const group = this.#groups.get(fingerprint);
    if (group) this.#merge(group, run);
    else {
      const fresh = {
        ...run,
        fingerprint: detached(fingerprint),
        sql: detached(run.sql),
        sampleMs: run.maxMs,
        databases: run.database === undefined ? [] : [run.database],
      };
      this.#groups.set(fresh.fingerprint, fresh);
      this.#characters += sizeOf(fresh);
    }
    if (this.#groups.size > MOST_GROUPS || this.#characters > MOST_CHARACTERS) this.#dropCheapest();
  }

  get workload(): Workload {
    const groups = [...this.#groups.values()].sort((a, b) => b.totalMs - a.totalMs || b.calls - a.calls);
    return { groups, calls: this.#calls, totalMs: this.#totalMs, dropped: this.#dropped };
  }

  #merge(group: Group, run: Executions): void {
    group.calls += run.calls;
    group.totalMs += run.totalMs;
    group.maxMs = Math.max(group.maxMs, run.maxMs);
    group.rowsExamined += run.rowsExamined;
    group.rowsSent += run.rowsSent;
    const { databases } = group;
    if (run.database !== undefined && databases.length < MOST_DATABASES && !databases.includes(run.database))
      databases.push(run.database);
    if (run.damaged === group.damaged ? run.maxMs <= group.sampleMs : run.damaged) return;
    this.#characters += run.sql.length - group.sql.length;
    Object.assign(group, {
      sql: detached(run.sql),
      database: run.database,
      damaged: run.damaged,
      sampleMs: run.maxMs,
    });
  }

  #dropCheapest(): void {
    for (const group of this.workload.groups.toReversed()) {
      if (this.#groups.size <= MOST_GROUPS / 2 && this.#characters <= MOST_CHARACTERS / 2) return;
      this.#groups.delete(group.fingerprint);
      this.#characters -= sizeOf(group);
      this.#dropped++;
    }
  }
}
