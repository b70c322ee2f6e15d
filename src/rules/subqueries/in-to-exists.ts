import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { mayBeNull } from '../../facts/nulls.js';
import { coordinatorOf } from '../../facts/routing/probes.js';
import { same } from '../../facts/same.js';
import { filtersOf, isFilter, isGrouped, isPlainSelect } from '../../facts/shape.js';
import { fits, outputType } from '../../facts/types.js';
import type { Expression, Query, Select } from '../../sql/tree.js';
import { unwrap } from '../../sql/walk.js';
import { changeTerms, replace, setClause } from '../edit.js';
import { testsOf } from '../predicates/tests.js';
import { defineRule } from '../rule.js';
import { allOf, anyOf, comparand, edited, sqlOf } from '../text.js';
import { isRowValue, leadsAnIndex } from './correlation.js';
import { becomesSemiJoin, makingRoomFor, membershipsOf, type Membership } from './membership.js';

interface Probe {
  readonly select: Select;
  readonly keys: readonly Expression[];
}

/** The SELECTs of a union, when a filter on each one's select list can go into its WHERE. */
function probesOf(facts: Facts, query: Query): (Probe | undefined)[] {
  if (query.kind === 'setOperation' && query.operator === 'UNION' && !query.limit && query.with.length === 0)
    return query.branches.flatMap((branch) => probesOf(facts, unwrap(branch)));
  if (!isPlainSelect(query, 'distinct', 'orderBy', 'groupBy', 'aggregate', 'having')) return [undefined];
  const keys = facts.outputsOf(query).map(({ expression }) => expression);
  const isKey = (key?: Expression) =>
    key && (!isGrouped(query) || query.groupBy.some((each) => same(facts, each, key)));
  return [keys.every(isKey) ? { select: query, keys: keys as Expression[] } : undefined];
}

function* inSubqueries(facts: Facts) {
  for (const membership of membershipsOf(facts)) {
    const { operands, query } = membership;
    const probes =
      operands.length > 0 && operands.every((each) => isRowValue(facts, each))
        ? probesOf(facts, query)
        : [undefined];
    if (!probes.every((probe) => probe?.keys.length === operands.length)) continue;
    const nullInside = probes.some((probe) => probe!.keys.some((key) => mayBeNull(facts, key)));
    const nullOutside = operands.some((operand) => mayBeNull(facts, operand));
    yield { ...membership, probes: probes as Probe[], nullInside, nullOutside };
  }
}

function probeSql(
  facts: Facts,
  { operands }: Membership,
  { select, keys }: Probe,
  test?: (key: string, at: number) => string,
): string {
  const renames = makingRoomFor(facts, select, operands);
  const add = test ? keys.map((key, at) => test(comparand(facts, edited(facts, key, renames)), at)) : [];
  const edits = [...renames, ...changeTerms(facts, select, { add }), ...setClause(facts, select, 'orderBy')];
  return `EXISTS (${edited(facts, select, edits)})`;
}

/**
 * IN is true when an equal row exists. NOT IN is true when none does, no row is NULL, and the operand is not NULL
 * unless there are no rows at all: each of those that can happen gets its own test.
 */
export const inToExists = defineRule({
  id: 'in-to-exists',
  summary: {
    en: 'Look each value up instead of building the whole list of an IN or NOT IN subquery',
    zh: '逐值查找，而不是构建 IN 或 NOT IN 子查询的完整列表',
  },
  trigger: 'has_in_subquery || has_any_all',
  undoneBy: ['exists-to-in'],
  example: {
    before: 'SELECT c.id FROM customers c WHERE c.id NOT IN (SELECT o.customer_id FROM orders o)',
    after:
      'SELECT c.id FROM customers c WHERE NOT EXISTS (SELECT o.customer_id FROM orders o WHERE o.customer_id = c.id)',
  },
  match: inSubqueries,
  guards: {
    termIsDeterministic: ({ node }, facts) => isDeterministic(facts, node),
    keysHaveOneType: ({ operands, query }, facts) =>
      operands.every((operand, at) => fits(facts, operand, outputType(facts, query, at))),
    unknownActsAsFalse: ({ node, negated, operands, nullInside, nullOutside }, facts) =>
      (!nullInside && !nullOutside) || (isFilter(facts, node) && (!negated || operands.length === 1)),
  },
  gain(match, facts) {
    const { probes, negated, nullInside, nullOutside } = match;
    if (!probes.every(({ keys }) => keys.some((key) => leadsAnIndex(facts, key)))) return undefined;
    // Each probe would be a call to the shards.
    if (!negated && coordinatorOf(facts) === 'server') return undefined;
    const [{ select, keys }] = probes as [Probe];
    const plain = probes.length === 1 && !isGrouped(select);
    // A semi-join already has both ways open, and a write gains more from a join.
    if (
      plain &&
      !negated &&
      (becomesSemiJoin(facts, match) || ['update', 'delete'].includes(facts.statement.root.kind))
    )
      return undefined;
    // The server goes by the declared type: it makes no anti-join of this, although no NULL can get through.
    const onlyDeclared = negated && !nullInside && !nullOutside && facts.columnOf(keys[0]!)?.stored?.nullable;
    const hasFewRows = filtersOf(facts, match.host).some((term) =>
      testsOf(term).some(({ subject }) => leadsAnIndex(facts, subject)),
    );
    return plain && onlyDeclared && hasFewRows && !facts.context.target.engine.sharded ? 'sure' : 'possible';
  },
  edits(match, facts) {
    const { node, negated, operands, probes, nullInside, nullOutside } = match;
    const values = operands.map((operand) => comparand(facts, sqlOf(facts, operand)));
    const found = probes.map((probe) => probeSql(facts, match, probe, (key, at) => `${key} = ${values[at]}`));
    if (!negated) return [replace(facts, node, anyOf(facts, found))];
    const nulls = nullInside
      ? probes.map((probe) => probeSql(facts, match, probe, (key) => `${key} IS NULL`))
      : [];
    const empty = allOf(
      facts,
      probes.map((probe) => `NOT ${probeSql(facts, match, probe)}`),
    );
    const terms = [...nulls, ...found].map((sql) => `NOT ${sql}`);
    if (nullOutside) terms.push(anyOf(facts, [`${values[0]} IS NOT NULL`, empty]));
    return [replace(facts, node, allOf(facts, terms))];
  },
});
