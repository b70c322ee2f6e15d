import { quoteString } from '../../sql/quote.js';
import { replace } from '../edit.js';
import { defineRule } from '../rule.js';
import { inSql, isSeekable } from './tests.js';
import { plainIntegers } from './text/assumptions.js';
import { textsComparedAsNumbers } from './text/text-as-number.js';

/** Many texts equal one number: '7', '07' and '7 days'. Quoting it finds only the first, so the data must have no others. */
export const quoteNumber = defineRule({
  id: 'quote-number',
  summary: {
    en: 'Compare a text column with text, so that its values are not all turned into numbers',
    zh: '用文本与文本列比较，避免把该列的每个值都转换成数字',
  },
  trigger: 'true',
  example: {
    before: 'SELECT id FROM payments WHERE txn_ref IN (7000015838, 12)',
    after: "SELECT id FROM payments WHERE txn_ref IN ('7000015838', '12')",
  },
  match: textsComparedAsNumbers,
  guards: {},
  gain({ node, subject, column, values }, facts) {
    const parent = facts.parentOf(node);
    const isNarrowed =
      parent?.kind === 'and' &&
      parent.terms.some((term) => facts.text(term).endsWith(`${facts.text(subject)} < '1')`));
    if (isNarrowed) return undefined;
    return isSeekable(facts, column) && values.every(({ kind }) => kind === 'literal') ? 'sure' : 'possible';
  },
  assumes: ({ column }) => plainIntegers(column),
  edits({ node, subject, values }, facts) {
    // Unlike a cast, CONCAT gives text that yields to the column's collation.
    const texts = values.map((value) =>
      value.kind === 'literal'
        ? quoteString(String(BigInt(value.value)))
        : `CONCAT(${facts.text(value)} + 0)`,
    );
    return [replace(facts, node, inSql(facts.text(subject), texts))];
  },
});
