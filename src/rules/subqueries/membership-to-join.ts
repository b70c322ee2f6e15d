import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { mayBeNull, outputMayBeNull } from '../../facts/nulls.js';
import { same } from '../../facts/same.js';
import { isPlainSelect, leavesOf } from '../../facts/shape.js';
import { outputType, sameType, typeOf } from '../../facts/types.js';
import { quoteName } from '../../sql/quote.js';
import type { Expression } from '../../sql/tree.js';
import { addHint, changeTerms, insertAt } from '../edit.js';
import { defineRule } from '../rule.js';
import { comparand, edited, nameMaker, sqlOf } from '../text.js';
import { joining, takesJoin } from '../writes/joining.js';
import { copiedFilters } from './carried-filters.js';
import {
  correlationOf,
  isRowValue,
  linksAreTyped,
  readsOutside,
  whereSql,
  type Correlation,
  type Link,
} from './correlation.js';
import { probedBy } from './exists-to-in.js';
import { becomesSemiJoin, isTopLevel, membershipsOf, type Membership } from './membership.js';
import { baseName, JoinedTable } from './scalar.js';

/** `plain` is set when the query's own FROM and WHERE can be reused. Any other query is read as a whole. */
interface Found extends Membership {
  readonly plain?: Correlation;
  readonly links: readonly Link[];
}

function* joinableMemberships(facts: Facts): Iterable<Found> {
  for (const membership of membershipsOf(facts)) {
    const { operands, query, host } = membership;
    if (!host.from || !isTopLevel(membership) || !operands.every((operand) => isRowValue(facts, operand)))
      continue;
    const keys = facts.outputsOf(query).map(({ expression }) => expression);
    const isOwn = (key?: Expression) =>
      key && query.kind === 'select' && !readsOutside(facts, query, key) && facts.columnsIn(key).length > 0;
    const listed =
      isPlainSelect(query, 'distinct', 'orderBy') && keys.every(isOwn)
        ? correlationOf(facts, query)
        : undefined;
    const plain = operands.length === 0 ? probedBy(facts, query) : listed;
    if (operands.length > 0 && keys.length !== operands.length) continue;
    if (plain?.rest.length === 0) {
      const links = [...operands.map((outer, at) => ({ inner: keys[at]!, outer })), ...plain.links];
      if (links.length > 0) yield { ...membership, plain, links };
    } else if (
      operands.length > 0 &&
      facts.sourcesUsedBy(query).length === 0 &&
      leavesOf(query)[0]!.kind === 'select'
    ) {
      yield { ...membership, links: [] };
    }
  }
}

function keysTable(facts: Facts, { plain, links, operands, query, host }: Found) {
  const table = new JoinedTable(facts, 'matches');
  if (plain) {
    const on = table.keys(links);
    const filters = [...plain.local.map((term) => facts.text(term)), ...copiedFilters(facts, host, links)];
    return {
      table,
      on,
      from: plain.from + whereSql(facts, filters),
      key: table.column(facts.text(links[0]!.inner), ''),
    };
  }
  const name = nameMaker(facts);
  const outputs = facts
    .outputsOf(query)
    .map(({ name: given, item, column }) =>
      item?.kind === 'selectItem' && !item.alias && !column
        ? { name: name('item'), item }
        : { name: quoteName(given) },
    );
  const aliases = outputs.flatMap(({ name, item }) => (item ? insertAt(item.end, ` AS ${name}`) : []));
  const grouped = isPlainSelect(query, 'groupBy', 'aggregate', 'having', 'distinct') ? query : undefined;
  const keyLinks = operands.flatMap((outer, at) => {
    const inner = facts.outputsOf(query)[at]!.expression;
    return inner && grouped?.groupBy.some((key) => same(facts, key, inner)) ? { inner, outer } : [];
  });
  const narrowing = grouped ? changeTerms(facts, grouped, { add: copiedFilters(facts, host, keyLinks) }) : [];
  const keys = operands.map((operand, at) => table.column(outputs[at]!.name, `${baseName(operand)}_key`));
  const on = operands.map((operand, at) => `${keys[at]} = ${comparand(facts, sqlOf(facts, operand))}`);
  return {
    table,
    on,
    from: `(${edited(facts, query, [...aliases, ...narrowing])}) ${name('listed')}`,
    key: keys[0]!,
  };
}

/** Joined to the distinct keys, each row meets at most one, and meets one exactly when the subquery has a match. */
export const membershipToJoin = defineRule({
  id: 'membership-to-join',
  summary: {
    en: "Join to a subquery's distinct keys, so that the search can start from them",
    zh: '与子查询去重后的键做连接，使查找可以从这些键开始',
  },
  trigger: 'has_in_subquery || has_exists || has_any_all',
  undoneBy: ['join-to-exists', 'anti-join-to-not-exists', 'limit-before-join'],
  correctsPlans: true,
  example: {
    before: "DELETE FROM events WHERE customer_id IN (SELECT id FROM customers WHERE country = 'NZ')",
    after:
      "DELETE events FROM events JOIN (SELECT DISTINCT id AS id_key FROM customers WHERE country = 'NZ') matches ON matches.id_key = events.customer_id",
  },
  match: joinableMemberships,
  guards: {
    termIsDeterministic: ({ node }, facts) => isDeterministic(facts, node),
    keysHaveOneType: ({ links, operands, query }, facts) =>
      linksAreTyped(facts, links) &&
      operands.every((operand, at) => sameType(typeOf(facts, operand), outputType(facts, query, at))),
    notInMeetsNoNull: ({ negated, operands, query }, facts) =>
      !negated ||
      operands.every((operand, at) => !mayBeNull(facts, operand) && !outputMayBeNull(facts, query, at)),
    hostTakesAJoin: ({ host, node }, facts) => takesJoin(facts, host, [node]),
  },
  gain(match, facts) {
    const { plain, negated, host } = match;
    if (facts.sourcesUsedBy(host).length > 0) return undefined;
    if (negated) return plain && !becomesSemiJoin(facts, match) ? 'possible' : undefined;
    const hidesColumn = match.operands.some(
      (operand) => operand.kind !== 'column' && facts.columnsIn(operand).length > 0,
    );
    // Under a LIMIT the server tends to walk the sorted table and hope for early matches.
    if (!plain || host.limit || !becomesSemiJoin(facts, match)) return 'possible';
    return hidesColumn ? 'enabling' : undefined;
  },
  edits(match, facts) {
    const { node, host, negated } = match;
    const { table, on, from, key } = keysTable(facts, match);
    const keys = `(SELECT DISTINCT ${table.items} FROM ${from}) ${table.alias}`;
    // Merged back into the sorted query, the keys would no longer lead.
    const { engine, features } = facts.context.target;
    const staysApart = host.limit && !negated && engine.name === 'mysql' && features.windows;
    return [
      ...(staysApart ? [addHint(facts, host, `NO_MERGE(${table.alias})`)] : []),
      ...joining(facts, host, negated ? 'LEFT JOIN' : 'JOIN', keys, on),
      // Unlike IS NULL, this does not hold for a zero date.
      ...changeTerms(facts, host, { remove: [node], add: negated ? [`${key} <=> NULL`] : [] }),
    ];
  },
});
