import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { isAggregate } from '../../facts/functions.js';
import { mayBeNull } from '../../facts/nulls.js';
import { aggregatesOf, isPlainSelect, sidesOf } from '../../facts/shape.js';
import type { Call } from '../../sql/tree.js';
import { contains, descendants } from '../../sql/walk.js';
import { replaceSpan } from '../edit.js';
import { integerOf } from '../predicates/ranges/periods.js';
import { defineRule } from '../rule.js';
import { nameMaker } from '../text.js';

/** The number that a count of all rows is compared with. */
function thresholdOf(facts: Facts, call: Call): number | undefined {
  const countsRows =
    call.name === 'COUNT' && !call.distinct && call.args.every((arg) => !mayBeNull(facts, arg));
  return countsRows
    ? integerOf(sidesOf(facts.parentOf(call)!).find(({ subject }) => subject === call)?.other)
    : undefined;
}

function* countsOnlyCompared(facts: Facts) {
  for (const node of facts.all('select')) {
    if (!isPlainSelect(node, 'with', 'aggregate', 'having') || facts.sourcesUsedBy(node).length > 0) continue;
    const thresholds = aggregatesOf(node).map((call) => thresholdOf(facts, call) ?? NaN);
    const results = [...node.items, ...(node.having ? [node.having] : [])];
    const readsRows = results
      .flatMap((each) => descendants(each, (part) => !isAggregate(part) || facts.blockOf(part) !== node))
      .some((each) => each.kind === 'star' || contains(node.from, facts.columnOf(each)?.source.node ?? node));
    const enough = Math.max(0, ...thresholds) + 1;
    const isCut = node.from.kind === 'derived' && node.from.query.limit;
    if (thresholds.length > 0 && enough < 1e6 && !readsRows && !isCut && !node.hint) yield { node, enough };
  }
}

/** Beside a number, every count above it compares alike, so one row more than the number is enough. */
export const countOnlyEnough = defineRule({
  id: 'count-only-enough',
  summary: {
    en: 'Stop counting once the number that the count is compared with has been passed',
    zh: '计数一旦超过所比较的数值即停止',
  },
  trigger: 'has_count',
  example: {
    before: "SELECT COUNT(*) > 0 AS any_paid FROM orders WHERE status = 'paid'",
    after: "SELECT COUNT(*) > 0 AS any_paid FROM (SELECT 1 FROM orders WHERE status = 'paid' LIMIT 1) enough",
  },
  match: countsOnlyCompared,
  guards: { queryIsDeterministic: ({ node }, facts) => isDeterministic(facts, node) },
  gain: 'possible',
  edits({ node, enough }, facts) {
    const rows = { start: node.clauses.from!.start, end: (node.where ?? node.from).end };
    const ofColumns = aggregatesOf(node).filter((call) => facts.columnsIn(call).length > 0);
    return [
      ...ofColumns.map((call) => replaceSpan(call, 'COUNT(*)')),
      replaceSpan(rows, `FROM (SELECT 1 ${facts.text(rows)} LIMIT ${enough}) ${nameMaker(facts)('enough')}`),
    ];
  },
});
