import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { isStored } from '../../facts/shape.js';
import { changeTerms } from '../edit.js';
import { bodyOf, bodySql, movedSql, outputSql } from '../restate.js';
import { defineRule } from '../rule.js';
import { comparand } from '../text.js';
import { driverOf } from './driver.js';
import { innersOf, meansTheSameAt, selectsOf } from './inner.js';
import { rowSql } from './key-list.js';
import { isListed, linksOf, NARROWING_GUARDS } from './links.js';

function* narrowlyJoinedSources(facts: Facts) {
  for (const inner of innersOf(facts)) {
    const selects =
      isStored(inner.query) && facts.sourcesUsedBy(inner.query).length === 0 && selectsOf(inner.query);
    const all = selects ? linksOf(facts, inner) : [];
    const [keyed] = all[0] ? facts.sourcesUsedBy(all[0].other) : [];
    // COALESCE gives a key even where an outer join found no row.
    const links = all.filter(
      ({ other }) =>
        facts.sourcesUsedBy(other).every((source) => source === keyed) &&
        (!keyed?.nullExtended || facts.columnOf(other)),
    );
    const driver = links.length > 0 && driverOf(facts, inner, links);
    if (!selects || !driver) continue;
    const copied = [...driver.terms, ...driver.members.map(({ from }) => from)];
    const isOpen = selects.every(
      (select) =>
        !links.some(({ position }) => isListed(facts, select, position)) &&
        copied.every(
          (node) =>
            meansTheSameAt(facts, node, select) &&
            facts.sourcesUsedBy(node).every(({ block }) => block === inner.host),
        ),
    );
    if (isOpen && driver.members.every(({ from }) => isDeterministic(facts, from)))
      yield { ...inner, node: inner.source.node, links, driver, selects };
  }
}

/** A group whose key no row of the host has is never joined, so it need not be worked out. */
export const restrictSourceToKeys = defineRule({
  id: 'restrict-source-to-keys',
  summary: {
    en: 'Work out a grouped, windowed or UNION source only for the keys that are joined to it',
    zh: '只为参与连接的键计算分组、窗口或 UNION 数据源',
  },
  trigger: 'has_join && (has_derived_table || has_cte)',
  example: {
    before:
      "SELECT c.id, t.n FROM customers c JOIN (SELECT customer_id, COUNT(*) AS n FROM orders GROUP BY customer_id) t ON t.customer_id = c.id WHERE c.tier = 'vip'",
    after:
      "SELECT c.id, t.n FROM customers c JOIN (SELECT customer_id, COUNT(*) AS n FROM orders WHERE orders.customer_id IN (SELECT c.id FROM customers c WHERE c.tier = 'vip') GROUP BY customer_id) t ON t.customer_id = c.id WHERE c.tier = 'vip'",
  },
  match: narrowlyJoinedSources,
  guards: NARROWING_GUARDS,
  gain: 'possible',
  edits({ host, links, driver, selects }, facts) {
    const keys = `SELECT ${links.map(({ other }) => movedSql(facts, other)).join(', ')} ${bodySql(facts, bodyOf(facts, host, driver))}`;
    return selects.flatMap((select) => {
      const values = links.map(({ position }) =>
        comparand(facts, outputSql(facts, facts.outputsOf(select)[position]!)),
      );
      return changeTerms(facts, select, { add: [`${rowSql(values)} IN (${keys})`] });
    });
  },
});
