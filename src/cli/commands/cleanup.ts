import type { Command } from 'commander';
import { connectionFrom, type ConnectionOptions } from '../connection-options.js';
import { runCommand } from '../run.js';

export function define(command: Command): void {
  command
    .description('show what interrupted sandbox runs may have left; with --db, remove it')
    .option('--db <url>', 'the database to clean up, as it was given to the run')
    .action((options: ConnectionOptions & { json?: boolean }) =>
      runCommand(options, async ({ signal, progress }) => {
        const { describeJournal, needsIntervention, openJournals } =
          await import('../../database/sandbox/journal.js');
        const { cleanUp } = await import('../../database/sandbox/cleanup.js');
        const settings = connectionFrom(options);
        const tried = settings ? await cleanUp(settings, { signal, progress }) : [];
        const cleaned = tried.filter(({ status, changes }) => status === 'completed' && changes.length > 0);
        const pending = (await openJournals()).filter(needsIntervention);
        const lines = [
          ...cleaned.map(({ started_at }) => `Cleaned up after the run of ${started_at}.`),
          ...pending.map(describeJournal),
          pending.length > 0
            ? 'To run those statements: shardwise cleanup --db URL'
            : 'Nothing is left to clean up.',
        ];
        return {
          json: { status: pending.length > 0 ? 'manual_intervention' : 'clean', cleaned, pending },
          text: () => lines.join('\n'),
          exitCode: tried.some(needsIntervention) ? 2 : 0,
        };
      }),
    );
}
