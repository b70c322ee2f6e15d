import { cleanUp } from '../../database/sandbox/cleanup.js';
import {
  describeJournal,
  isJournalOf,
  needsIntervention,
  openJournals,
} from '../../database/sandbox/journal.js';
import type { ConnectionSettings } from '../../database/settings.js';
import type { Job } from '../worker/job.js';

/** What runs may have left, each with the positions in `connections` of those that lead to its database. */
export async function leftovers(connections: readonly ConnectionSettings[]) {
  return (await openJournals()).filter(needsIntervention).map((journal) => ({
    description: describeJournal(journal),
    reachedBy: connections.flatMap((settings, position) => (isJournalOf(journal, settings) ? position : [])),
  }));
}

/** Describes what could not be removed. */
export async function remove(
  settings: ConnectionSettings,
  { signal, progress }: Job<string>,
): Promise<string[]> {
  return (await cleanUp(settings, { signal, progress })).filter(needsIntervention).map(describeJournal);
}
