import { cleanUp } from '../../database/sandbox/cleanup.js';
import {
  describeJournal,
  isJournalOf,
  needsIntervention,
  openJournals,
} from '../../database/sandbox/journal.js';
import type { ConnectionSettings } from '../../database/settings.js';
import type { Job } from '../worker/job.js';

/** What runs may have left, each with the position in `connections` of one that leads to its database. */
export async function leftovers(connections: readonly ConnectionSettings[]) {
  return (await openJournals()).filter(needsIntervention).map((journal) => {
    const leading = connections.filter((settings) => isJournalOf(journal, settings));
    // The account that made the changes is the likeliest to be allowed to undo them.
    const best = leading.find(({ user }) => user === journal.user) ?? leading[0];
    return { description: describeJournal(journal), reachedBy: best && connections.indexOf(best) };
  });
}

/** Describes what could not be removed. */
export async function remove(
  settings: ConnectionSettings,
  { signal, progress }: Job<string>,
): Promise<string[]> {
  return (await cleanUp(settings, { signal, progress })).filter(needsIntervention).map(describeJournal);
}
