import type { Command } from 'commander';
import { deleteStored, listLibrary } from '../../analysis/library.js';
import type { ImportOptions } from '../../analysis/results/import-file.js';
import { readPage } from '../../analysis/results/page.js';
import { openResult } from '../../analysis/results/store.js';
import { UserError } from '../../support/errors.js';
import { addSizeOption } from '../analysis-options.js';
import { addEncodingOption } from '../options.js';
import { libraryText, pageText, storedOutcome } from '../results-text.js';
import { runCommand } from '../run.js';
import { wholeNumber } from '../whole-number.js';

export function define(command: Command): void {
  const run = (work: Parameters<typeof runCommand>[1]) => runCommand(command.opts(), work);
  command.description('list, show, import and delete stored results and their analyses');

  command
    .command('list', { isDefault: true })
    .description('list results and analyses')
    .allowExcessArguments()
    .action((_, { args: [stray] }: Command) =>
      run(async () => {
        if (stray !== undefined)
          throw new UserError(`unknown command '${stray}'. Give list, show, import or delete.`);
        const library = await listLibrary();
        return { json: library, text: () => libraryText(library) };
      }),
    );

  command
    .command('show')
    .description("a result's exact statistics, or its rows from one on")
    .argument('<resultRef>')
    .argument('[row]', 'such as 42 or row-42')
    .option('--limit <rows>', 'how many rows (default: 1)', wholeNumber(1))
    .action((resultRef: string, cursor: string | undefined, { limit = 1 }: { limit?: number }) =>
      run(async () => {
        if (cursor === undefined) return storedOutcome(await openResult(resultRef));
        const page = await readPage({ resultRef, cursor, limit });
        return { json: page, text: () => pageText(page) };
      }),
    );

  addEncodingOption(addSizeOption(command.command('import')))
    .description('store a CSV or JSON Lines file as a result')
    .argument('<file>', 'a .csv, .tsv, .jsonl or .ndjson file')
    .option('--delimiter <text>', 'between CSV fields; \\t is a tab', (text) => text.replace('\\t', '\t'))
    .option('--header-line <line>', 'the line that names the columns (default: 1)', wholeNumber(1))
    .action((file: string, options: ImportOptions) =>
      run(async ({ signal, progress }) => {
        const { importFile } = await import('../../analysis/results/import-file.js');
        return storedOutcome(await importFile(file, { ...options, signal, progress }));
      }),
    );

  command
    .command('delete')
    .description('delete an analysis, or a result with its analyses')
    .argument('<ref>')
    .action((ref: string) =>
      run(async () => {
        const deleted = await deleteStored(ref);
        return { json: { deleted }, text: () => `Deleted ${deleted.join(', ')}` };
      }),
    );
}
