import { messageOf } from '../../support/errors.js';
import { Session, withSession } from '../session.js';
import { lockSandbox, undo } from './cleanup.js';
import { isJournalOf, Journal, ManualInterventionError, needsIntervention, openJournals } from './journal.js';

export interface SandboxOptions {
  /** Gets a copy of the journal. */
  readonly caseFolder?: string | undefined;
  /** The server will be thrown away, so no journal is kept. */
  readonly throwAway?: boolean | undefined;
  readonly progress?: ((message: string) => void) | undefined;
}

const INCOMPLETE_ROLLBACK = '1196';

/** The right to write to one database for a while, with a journal of all that must be undone. */
export class Sandbox {
  /** Why the data may not be as it was. */
  #damage: string | undefined;
  #closed: Promise<void> | undefined;

  private constructor(
    readonly session: Session,
    readonly journal: Journal,
  ) {}

  /** Opens a writable session beside `reader`, on the same budget. */
  static async open(reader: Session, options: SandboxOptions = {}): Promise<Sandbox> {
    const { settings } = reader;
    const session = await Session.open(settings, { ...reader.options, writable: true });
    try {
      await lockSandbox(session, options.progress);
      const earlier = (await openJournals()).filter((record) => isJournalOf(record, settings));
      if (earlier.some(needsIntervention))
        throw new ManualInterventionError(earlier.filter(needsIntervention));
      for (const record of earlier) await new Journal(record).completed();
      return new Sandbox(session, await Journal.begin(settings, options.caseFolder, !options.throwAway));
    } catch (error) {
      session.close();
      throw error;
    }
  }

  /** Lets `work` change rows through the session, and rolls that back. */
  async tryWrite<T>(work: () => Promise<T>): Promise<T> {
    await this.journal.willMake({
      what: 'an open transaction, which the server rolls back by itself',
      cleanup: [],
    });
    const result = await this.session.rolledBack(work);
    if (!(await this.session.warnings()).includes(INCOMPLETE_ROLLBACK)) return result;
    this.#damage = 'The server could not roll back a change to a non-transactional table.';
    throw new ManualInterventionError([{ ...this.journal.record, error: this.#damage }]);
  }

  /** Undoes everything, after a cancel or a lost connection too. Throws ManualInterventionError when it cannot. */
  close(): Promise<void> {
    return (this.#closed ??= this.#undoAll());
  }

  async #undoAll(): Promise<void> {
    const { session, journal } = this;
    try {
      if (journal.record.changes.length === 0) return await journal.completed();
      // A session of its own, which neither the cancel nor the spent budget stops.
      await withSession(
        session.settings,
        { server: session.environment, writable: true },
        async (cleaner) => {
          if (!(await session.answers())) await lockSandbox(cleaner);
          await undo(cleaner, journal);
        },
      ).catch((error: unknown) => journal.failed(messageOf(error), journal.record.changes));
      if (this.#damage) {
        const rows = { what: 'changed rows, which only a backup can restore', cleanup: [] };
        await journal.failed(this.#damage, [...(journal.record.error ? journal.record.changes : []), rows]);
      }
    } finally {
      session.close();
    }
    if (needsIntervention(journal.record)) throw new ManualInterventionError([journal.record]);
  }
}
