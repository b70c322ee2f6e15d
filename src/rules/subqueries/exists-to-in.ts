import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { mayBeNull } from '../../facts/nulls.js';
import { isFilter, isPlainSelect, limitOf } from '../../facts/shape.js';
import { hasLooseColumns } from '../../facts/unique.js';
import type { Query, Select } from '../../sql/tree.js';
import { descendants } from '../../sql/walk.js';
import { replace } from '../edit.js';
import { defineRule } from '../rule.js';
import { allOf, comparand, sqlOf } from '../text.js';
import { copiedFilters } from './carried-filters.js';
import {
  correlationOf,
  leadsAnIndex,
  linksAreTyped,
  readsOutside,
  whereSql,
  type Correlation,
  type Link,
} from './correlation.js';
import { becomesSemiJoin, membershipsOf } from './membership.js';

/** The correlation of a query under EXISTS, when nothing but its FROM and WHERE decide whether it has a row. */
export function probedBy(facts: Facts, query: Query): Correlation | undefined {
  if (!isPlainSelect(query, 'distinct', 'orderBy', 'limit')) return undefined;
  const limit = query.limit && limitOf(query.limit);
  return !query.limit || (limit?.count && limit.offset === 0) ? correlationOf(facts, query) : undefined;
}

/** The same for one with GROUP BY, whose groups stay as they are once the linked values are among its keys. */
function groupedProbe(facts: Facts, query: Query): Correlation | undefined {
  if (!isPlainSelect(query, 'groupBy', 'aggregate', 'having') || query.groupBy.length === 0) return undefined;
  const parts = [...query.groupBy, ...(query.having ? [query.having] : [])];
  const usesItems = parts.some((part) => descendants(part).some((node) => facts.bindingOf(node)?.output));
  return usesItems || parts.some((part) => readsOutside(facts, query, part)) || hasLooseColumns(facts, query)
    ? undefined
    : correlationOf(facts, query);
}

function groupingSql(facts: Facts, { groupBy, having }: Select, links: readonly Link[]): string {
  if (groupBy.length === 0) return '';
  const keys = new Set([...links.map(({ inner }) => inner), ...groupBy].map((key) => sqlOf(facts, key)));
  return ` GROUP BY ${[...keys].join(', ')}${having ? ` HAVING ${facts.text(having)}` : ''}`;
}

function* linkedExists(facts: Facts) {
  for (const membership of membershipsOf(facts)) {
    const { operands, query } = membership;
    const correlation =
      operands.length === 0 ? (probedBy(facts, query) ?? groupedProbe(facts, query)) : undefined;
    if (correlation?.rest.length === 0 && correlation.links.length > 0)
      yield { ...membership, ...correlation };
  }
}

/** With NULLs kept out of both sides, IN is true or false just as EXISTS is, and its list is built only once. */
export const existsToIn = defineRule({
  id: 'exists-to-in',
  summary: {
    en: 'Build the list of matching keys once, instead of searching for each row',
    zh: '一次性构建匹配键的列表，而不是逐行搜索',
  },
  trigger: 'has_exists',
  undoneBy: ['in-to-exists'],
  example: {
    before:
      'SELECT p.id, EXISTS (SELECT 1 FROM reviews r WHERE r.product_id = p.id) AS rated FROM products p',
    after: 'SELECT p.id, p.id IN (SELECT r.product_id FROM reviews r) AS rated FROM products p',
  },
  match: linkedExists,
  guards: {
    termIsDeterministic: ({ node }, facts) => isDeterministic(facts, node),
    keysHaveOneType: ({ links }, facts) => linksAreTyped(facts, links),
  },
  gain(match, facts) {
    if (match.select.groupBy.length > 0) return 'possible';
    const isLookedUp =
      match.links.some(({ inner }) => leadsAnIndex(facts, inner)) && !facts.context.target.engine.sharded;
    return isLookedUp || becomesSemiJoin(facts, match) || facts.placeOf(match.node) === 'having'
      ? undefined
      : 'possible';
  },
  edits({ node, negated, host, select, links, local, from }, facts) {
    const exact = negated || !isFilter(facts, node);
    const inner = links.map((link) => comparand(facts, facts.text(link.inner)));
    const outer = links.map((link) => comparand(facts, sqlOf(facts, link.outer)));
    const filters = [
      ...local.map((term) => facts.text(term)),
      ...inner
        .filter((_, at) => exact && facts.columnOf(links[at]!.inner)?.stored?.nullable !== false)
        .map((key) => `${key} IS NOT NULL`),
      // In ON, the rows have not yet passed the other filters, and an outer join keeps those that fail.
      // In SET, an earlier assignment may have changed the row since it passed them.
      ...(['on', 'set'].includes(facts.placeOf(node)!) ? [] : copiedFilters(facts, host, links)),
    ];
    const nullable = exact
      ? outer.filter(
          (_, at) =>
            mayBeNull(facts, links[at]!.outer) ||
            facts.sourcesUsedBy(links[at]!.inner).some(({ nullExtended }) => nullExtended),
        )
      : [];
    const operand = outer.length > 1 ? `(${outer.join(', ')})` : outer[0];
    const list = `(SELECT ${inner.join(', ')} FROM ${from}${whereSql(facts, filters)}${groupingSql(facts, select, links)})`;
    const sql =
      nullable.length > 0
        ? `(${operand} IN ${list}) IS ${negated ? 'NOT ' : ''}TRUE`
        : allOf(facts, [`${operand} ${negated ? 'NOT ' : ''}IN ${list}`]);
    return [replace(facts, node, sql)];
  },
});
