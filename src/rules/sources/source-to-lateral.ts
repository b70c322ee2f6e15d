import type { Facts } from '../../facts/facts.js';
import { joinGraphOf, needsOf, sourcesIn, tablesReadBy, type Member } from '../../facts/join-graph.js';
import { same } from '../../facts/same.js';
import { filtersOf, isGrouped, isStored, leavesOf, windowCallsOf } from '../../facts/shape.js';
import { fixedBy } from '../../facts/unique.js';
import { isQuery, joinsOf } from '../../sql/walk.js';
import { changeTerms, replaceSpan } from '../edit.js';
import { testsOf } from '../predicates/tests.js';
import { bodyOf, movedSql, restated } from '../restate.js';
import { defineRule } from '../rule.js';
import { leadsAnIndex } from '../subqueries/correlation.js';
import { makingRoomFor } from '../subqueries/membership.js';
import { comparand, edited } from '../text.js';
import { driverOf } from './driver.js';
import { derivedSql, droppingCommon, innersOf, selectsOf, standsInPlace, type Inner } from './inner.js';
import { isListed, linksOf, NARROWING_GUARDS, renamedOutputSql, type Link } from './links.js';
import { rankingOf } from './ranking.js';

/** The members with `moved` after all that it will read. Undefined when one that it passes depends on it. */
function reordered(facts: Facts, members: readonly Member[], moved: Member, last: number) {
  const at = members.indexOf(moved);
  if (last < at) return members;
  const passed = members.slice(at + 1, last + 1);
  const isFree = !passed.some((member) => needsOf(facts, member).includes(moved.sources[0]!));
  const result = [...members.slice(0, at), ...passed, moved, ...members.slice(last + 1)];
  return isFree && !result[0]!.on ? result : undefined;
}

function* joinedSources(facts: Facts) {
  for (const inner of facts.context.target.features.lateral ? innersOf(facts) : []) {
    const { source, host, query } = inner;
    const graph = joinGraphOf(facts, host);
    const member = graph?.members.find(({ from }) => from === source.node);
    const selects = isStored(query) && facts.sourcesUsedBy(query).length === 0 && selectsOf(query);
    // In a write, the query would see the rows that have already been changed.
    const isSettled =
      host.kind === 'select' ||
      facts
        .sourcesOf(host.from)
        .every(({ table }) => !table || facts.sources.filter((each) => each.table === table).length === 1);
    if (!graph || !member || !selects || !isSettled || !standsInPlace(facts, source)) continue;
    // MySQL 8.4 can lose rows of a lateral query that has both groups and windows.
    if (selects.some((select) => isGrouped(select) && windowCallsOf(select).length > 0)) continue;
    if (
      selects.every((select) =>
        linksOf(facts, inner).some(({ position }) => isListed(facts, select, position)),
      )
    )
      continue;
    const links = linksOf(facts, inner).filter(
      ({ other }) => tablesReadBy(facts, host, other).length > 0 || isQuery(facts.statement.root),
    );
    const keyed = tablesReadBy(facts, host, ...links.map(({ other }) => other));
    const last = graph.members.findLastIndex((each) => sourcesIn([each]).some((one) => keyed.includes(one)));
    const members = links.length > 0 && reordered(facts, graph.members, member, last);
    if (members) yield { ...inner, node: source.node, graph, member, members, links, selects };
  }
}

/** Whether the host's other tables give one row, and an index finds the source's rows for it. */
function runsForOneKey(
  facts: Facts,
  { source, host, query, links }: Inner & { links: readonly Link[] },
): boolean {
  const { sources } = fixedBy(facts, host, []);
  const isIndexed = ({ position }: Link) =>
    leavesOf(query).every((leaf) => {
      const { expression } = facts.outputsOf(leaf)[position]!;
      return expression && leadsAnIndex(facts, expression);
    });
  const others = facts.sourcesOf(host.from).filter((each) => each !== source);
  return (
    !facts.parentOf(host) && others.every((each) => each.table && sources.has(each)) && links.some(isIndexed)
  );
}

/** Each row of the host is joined only to the groups with its own key, so the source may be run for that key alone. */
export const sourceToLateral = defineRule({
  id: 'source-to-lateral',
  summary: {
    en: 'Run a grouped, windowed or UNION source for each joined key, instead of for the whole table',
    zh: '针对每个连接键执行分组、窗口或 UNION 数据源，而不是针对整张表',
  },
  trigger: 'has_derived_table || has_cte',
  example: {
    before:
      "SELECT c.id, t.n FROM customers c JOIN (SELECT customer_id, COUNT(*) AS n FROM orders GROUP BY customer_id) t ON t.customer_id = c.id WHERE c.tier = 'vip'",
    after:
      "SELECT c.id, t.n FROM customers c JOIN LATERAL (SELECT customer_id, COUNT(*) AS n FROM orders WHERE customer_id = c.id GROUP BY customer_id) t ON t.customer_id = c.id WHERE c.tier = 'vip'",
  },
  match: joinedSources,
  guards: NARROWING_GUARDS,
  gain(match, facts) {
    const { host, links } = match;
    // A constant key is better copied in, which needs no LATERAL.
    const isConstant = links.some(({ other }) =>
      filtersOf(facts, host)
        .flatMap(testsOf)
        .some(
          ({ subject, values }) =>
            same(facts, subject, other) && values.every((value) => facts.sourcesUsedBy(value).length === 0),
        ),
    );
    if (runsForOneKey(facts, match)) return isConstant ? 'possible' : 'sure';
    const isNarrow =
      host.limit ||
      links.some(({ other }) => tablesReadBy(facts, host, other).length === 0) ||
      facts.sourcesUsedBy(host).length > 0 ||
      rankingOf(facts, match);
    return isNarrow || links.some((link) => driverOf(facts, match, [link])) ? 'possible' : undefined;
  },
  edits({ source, host, query, graph, member, members, links, selects }, facts) {
    const renames = makingRoomFor(
      facts,
      query,
      links.map(({ other }) => other),
    );
    const correlations = selects.flatMap((select) =>
      changeTerms(facts, select, {
        add: links.map(({ position, other }) =>
          [renamedOutputSql(facts, select, position, renames), movedSql(facts, other)]
            .map((side) => comparand(facts, side))
            .join(' = '),
        ),
      }),
    );
    const sql = `LATERAL ${derivedSql(facts, source, edited(facts, query, [...renames, ...correlations]))}`;
    const moved = {
      members: members.map((each) => (each === member ? { ...member, sql } : each)),
      terms: graph.terms,
    };
    return [
      ...(source.common ? droppingCommon(facts, source.common) : []),
      ...(members === graph.members && joinsOf(host.from).every(({ type }) => type !== 'right')
        ? [replaceSpan(source.node, sql)]
        : restated(facts, host, bodyOf(facts, host, moved))),
    ];
  },
});
