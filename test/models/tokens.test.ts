import { readFileSync } from 'node:fs';
import { countTokens as cl100k } from 'gpt-tokenizer/encoding/cl100k_base';
import { countTokens as o200k } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, it } from 'vitest';
import { estimateTokens } from '../../src/models/tokens.js';

const file = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');

it.each([
  ['DDL', file('fixtures/shop/schema.sql')],
  ['SQL in JSON', file('fixtures/shop/cases.jsonl')],
  ['source code', file('src/models/guard.ts')],
  ['English', file('fixtures/shop/README.md')],
  ['Chinese', file('package.nls.zh-cn.json')],
  ['terse names', Array.from({ length: 200 }, (_, at) => `cs_ext_whl_amt${at} decimal(7,2)`).join(', ')],
])('counts %s high, but not twice over', (_, text) => {
  expect(estimateTokens(text)).toBeGreaterThanOrEqual(Math.max(o200k(text), cl100k(text)));
  expect(estimateTokens(text)).toBeLessThan(cl100k(text) * 1.6);
});
