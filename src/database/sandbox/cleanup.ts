import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, UserError } from '../../support/errors.js';
import { StatementError, UnknownDatabaseError, unlessRefused } from '../failures.js';
import { withSession, type Session } from '../session.js';
import type { ConnectionSettings } from '../settings.js';
import { isJournalOf, Journal, openJournals, type Change, type JournalRecord } from './journal.js';

/** No such database, index or table: there is nothing left to undo. */
const ALREADY_GONE = new Set([1046, 1049, 1091, 1146]);
const LOCK_WAIT_TIMEOUT = 1205;
const TRIES = 4;
const LOCK_WAIT_MS = 300_000;

/**
 * Takes the server-side lock that lets one run at a time write to a database. The server frees it only when the
 * connection's last statement has ended, so once we hold it no dead run's CREATE INDEX is still going.
 */
export async function lockSandbox(session: Session, progress?: (message: string) => void): Promise<void> {
  const database = session.environment.database ?? '';
  const name = `shardwise:${createHash('sha256').update(database).digest('hex').slice(0, 32)}`;
  const deadline = Date.now() + LOCK_WAIT_MS;
  for (let tries = 0; Date.now() < deadline; tries++) {
    const rows = await unlessRefused(session.query(`SELECT GET_LOCK('${name}', 0) AS taken`));
    // A proxy may have no such locks.
    if (rows?.[0]?.taken !== '0') return;
    if (tries === 2) progress?.(`Waiting for another run on the sandbox ${database} to end`);
    await sleep(250);
  }
  throw new UserError(`Another run has held the sandbox ${database} for ${LOCK_WAIT_MS / 60_000} minutes.`);
}

/** Undoes a journal's changes, last first, and closes it as completed or with what is left. */
export async function undo(session: Session, journal: Journal): Promise<void> {
  const left: Change[] = [];
  let failure: unknown;
  for (const change of journal.record.changes.toReversed()) {
    const cleanup: string[] = [];
    for (const sql of change.cleanup) {
      await runPatiently(session, sql).catch((error: unknown) => {
        failure ??= error;
        cleanup.push(sql);
      });
    }
    if (cleanup.length > 0) left.unshift({ ...change, cleanup });
  }
  await (left.length > 0 ? journal.failed(messageOf(failure), left) : journal.completed());
}

/** Each wait for a metadata lock is short, since other sessions queue up behind it. */
async function runPatiently(session: Session, sql: string): Promise<void> {
  for (let tries = 1; ; tries++) {
    try {
      return void (await session.run(sql));
    } catch (error) {
      const errno = error instanceof StatementError ? error.errno : 0;
      if (ALREADY_GONE.has(errno)) return;
      if (errno !== LOCK_WAIT_TIMEOUT || tries === TRIES) throw error;
    }
  }
}

interface CleanupOptions {
  readonly signal?: AbortSignal;
  readonly progress?: (message: string) => void;
}

/** Removes what unfinished runs left in one database. Gives their journals as they now stand. */
export async function cleanUp(
  settings: ConnectionSettings,
  options: CleanupOptions = {},
): Promise<JournalRecord[]> {
  const unfinished = async () => (await openJournals()).filter((record) => isJournalOf(record, settings));
  // The journal shows that the user made this database a sandbox.
  const undoIn = (database: string | undefined) =>
    withSession(
      { ...settings, database, sandbox: true },
      { writable: true, signal: options.signal },
      async (session) => {
        await lockSandbox(session, options.progress);
        const journals = (await unfinished()).map((record) => new Journal(record));
        for (const journal of journals) await undo(session, journal);
        return journals.map(({ record }) => record);
      },
    );
  return undoIn(settings.database).catch(async (error: unknown) => {
    if (!(error instanceof UnknownDatabaseError) || (await unfinished()).length === 0) throw error;
    // What the database held went with it, but shards and other schemas may still hold something.
    return undoIn(undefined);
  });
}
