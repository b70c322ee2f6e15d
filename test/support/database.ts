import { afterAll } from 'vitest';
import { createScratch, type Scratch, type ScratchOptions } from './scratch.js';
import { createShop, type ShopOptions } from './shop.js';

const made: Scratch[] = [];

afterAll(async () => {
  for (const scratch of made.splice(0)) await scratch.drop();
});

function droppedAfterFile(scratch: Scratch) {
  made.push(scratch);
  return scratch;
}

/** A database of its own, with `sql` run in it, dropped when the test file ends. */
export function scratchDatabase(sql?: string, options?: ScratchOptions) {
  return createScratch(sql, options).then(droppedAfterFile);
}

/** A small shop of its own, dropped when the test file ends. */
export function shopDatabase(options?: ShopOptions) {
  return createShop(options).then(droppedAfterFile);
}
