import { join } from 'node:path';
import * as z from 'zod';
import { UserError } from '../../support/errors.js';
import { readStored, writeStored } from '../../support/stored-json.js';
import { type PageRequest, resultPage, type ResultPage } from './page.js';
import type { StoredResult } from './store.js';
import { type StoreOptions, storeResult } from './writer.js';

const ROWS_PER_READ = 2000;

/** Another server's tool that reads pages of its own results. */
export interface ReadTool {
  readonly readToolName: string;
  readonly call: (request: PageRequest, signal?: AbortSignal) => Promise<unknown>;
}

const toolResult = z.object({
  content: z.array(z.object({ text: z.string().optional() })).optional(),
  structuredContent: z.unknown().optional(),
  isError: z.boolean().optional(),
});

/**
 * Copies a remote result into the store, so that it gets exact statistics and rows that open.
 * Each page is kept in `spool` as it arrives, and is never asked for again.
 */
export function copyRemoteResult(
  resultRef: string,
  tool: ReadTool,
  spool: string,
  options: StoreOptions,
): Promise<StoredResult> {
  const broken = (problem: string) => new UserError(`${tool.readToolName} ${problem}`);

  return storeResult(
    { source: `${tool.readToolName} ${resultRef}` },
    async ({ addColumn, addRow }) => {
      const cursors = new Set<string>();
      let first: ResultPage | undefined;
      let cursor: string | undefined;
      let rows = 0;
      do {
        const path = join(spool, `${cursors.size}.json`);
        const kept = await readStored(path, resultPage);
        const page =
          kept ??
          pageIn(await tool.call({ resultRef, cursor, limit: ROWS_PER_READ }, options.signal), broken);
        if (!first) for (const name of page.columns) addColumn({ name });
        first ??= page;
        rows += page.items.length;
        cursor = page.hasMore === false ? undefined : page.nextCursor || undefined;

        const { columns, totalCount } = first;
        if (page.totalCount !== totalCount || String(page.columns) !== String(columns))
          throw broken('changed its result between pages.');
        if (cursor && (cursors.has(cursor) || page.items.length === 0))
          throw broken('gave a cursor that does not move on.');
        if (!cursor && (page.hasMore || rows !== (totalCount ?? rows)))
          throw broken(`ended after ${rows} rows, which is not its whole result.`);
        if (!kept) await writeStored(path, page);
        for (const item of page.items)
          addRow(columns.map((name) => textOf(Object.hasOwn(item, name) ? item[name] : null)));
        if (cursor) cursors.add(cursor);
      } while (cursor);
    },
    options,
  );
}

/** The page is the value itself, its `structuredContent`, or the JSON in its text. */
function pageIn(value: unknown, broken: (problem: string) => Error): ResultPage {
  const { content, structuredContent, isError } = toolResult.safeParse(value).data ?? {};
  const text = content?.map((part) => part.text ?? '').join('');
  if (isError) throw broken(`failed: ${text?.slice(0, 500)}`);
  try {
    return resultPage.parse(structuredContent ?? (text === undefined ? value : JSON.parse(text)));
  } catch {
    throw broken('did not return a page of the form {columns, items, nextCursor}.');
  }
}

function textOf(value: unknown): string | null {
  return value === null || typeof value === 'string' ? value : JSON.stringify(value);
}
