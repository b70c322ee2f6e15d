import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { same } from '../../facts/same.js';
import { isPlainSelect } from '../../facts/shape.js';
import { outputType } from '../../facts/types.js';
import type { Select } from '../../sql/tree.js';
import { gapIn, replace, replaceSpan } from '../edit.js';
import { defineRule } from '../rule.js';
import { allOf, edited } from '../text.js';
import { alternativesOf, disjointBranch, type Alternatives } from './alternatives.js';

/** The ORDER BY of the union, by position. Undefined when a key is not in the select list. */
function sortKeys(facts: Facts, select: Select): string[] | undefined {
  const outputs = facts.outputsOf(select);
  const keys = select.orderBy.map(({ expression: key, descending }) => {
    const position = outputs.findIndex(({ column, expression }) =>
      column ? column === facts.columnOf(key) : same(facts, expression!, facts.meaningOf(key)),
    );
    return position < 0 ? undefined : `${position + 1}${descending ? ' DESC' : ''}`;
  });
  return keys.every((key) => key !== undefined) ? keys : undefined;
}

/** Whether the block can simply be written once for each branch. */
export function repeatsAsUnion(facts: Facts, { block }: Alternatives): boolean {
  const parent = facts.parentOf(block);
  const standsAlone = !parent || ['derived', 'commonTable', 'parenthesized'].includes(parent.kind);
  return (
    standsAlone &&
    isPlainSelect(block, 'with', 'distinct', 'orderBy', 'limit') &&
    // The server takes these only on the first SELECT of a statement.
    !block.modifiers.some(({ key }) => /^(high_priority|sql_buffer_result|sql_(no_)?cache)$/.test(key)) &&
    facts.sourcesUsedBy(block).length === 0 &&
    (!block.limit || block.orderBy.length > 0) &&
    !!sortKeys(facts, block) &&
    // A union turns these into text or numbers.
    facts.outputsOf(block).every((_, position) => {
      const { family, zerofill } = outputType(facts, block, position);
      return !zerofill && !['enum', 'set', 'bit'].includes(family);
    })
  );
}

/**
 * Each row goes to the first branch that is true of it, so none is lost or repeated. `IS NOT TRUE` is what keeps a
 * row for which an earlier branch is NULL; plain NOT would lose it.
 */
export const orToUnion = defineRule({
  id: 'or-to-union',
  summary: {
    en: 'Run each side of an OR as its own query, so that each can use its own index',
    zh: '把 OR 的每一侧作为独立查询执行，使各自都能使用索引',
  },
  trigger: 'has_or',
  example: {
    before: "SELECT id FROM orders WHERE customer_id = 7 OR order_no = '1'",
    after:
      "SELECT id FROM orders WHERE customer_id = 7 UNION ALL SELECT id FROM orders WHERE order_no = '1' AND (customer_id = 7) IS NOT TRUE",
  },
  match: (facts: Facts) => alternativesOf(facts).filter((each) => repeatsAsUnion(facts, each)),
  guards: {
    queryIsDeterministic: ({ block }, facts) =>
      [...(block as Select).items, block.from!, ...(block.where ? [block.where] : [])].every((each) =>
        isDeterministic(facts, each),
      ),
  },
  gain: 'possible',
  edits({ node, block, branches }, facts) {
    const select = block as Select;
    const { head, from, where, limit } = select.clauses;
    const body = { start: head.start, end: (where ?? from!).end };
    const gap = gapIn(facts, select);
    const selects = branches.map((branch, position) =>
      edited(facts, body, [
        replace(
          facts,
          node,
          select.distinct ? branch : allOf(facts, disjointBranch(facts, branches, position)),
        ),
      ]),
    );
    const keys = sortKeys(facts, select)!;
    const tail = [
      ...(keys.length > 0 ? [`ORDER BY ${keys.join(', ')}`] : []),
      ...(limit ? [facts.text(limit)] : []),
    ];
    const union = selects.join(`${gap}UNION${select.distinct ? '' : ' ALL'}${gap}`);
    return [replaceSpan({ start: head.start, end: select.end }, [union, ...tail].join(gap))];
  },
});
