import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

export interface Pair {
  readonly id: string;
  readonly schema: string;
  readonly a: string;
  readonly b: string;
  readonly equivalent: boolean;
}

export const PAIR_FILES = ['traps'].map((name) =>
  fileURLToPath(new URL(`../../fixtures/pairs/${name}.jsonl`, import.meta.url)),
);

/** Reads labelled pairs. A bug report gives one pair for each of its rewrites, and its rows are left out. */
export function readPairs(file: string): Pair[] {
  return readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .flatMap((text) => {
      const line = JSON.parse(text);
      if (!line.expect) return line;
      const schema = line.schema.replace(/^INSERT .*$/gm, '').trim();
      return ['wrong', 'valid'].flatMap((kind) => {
        const b = line.expect[`${kind}_rewrite`];
        return b ? { id: `${line.id}-${kind}`, schema, a: line.sql, b, equivalent: kind === 'valid' } : [];
      });
    });
}
