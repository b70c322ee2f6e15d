import { survivesStorage } from '../../facts/equal-values.js';
import type { Facts } from '../../facts/facts.js';
import { isGrouped, windowCallsOf } from '../../facts/shape.js';
import { identifiesResult } from '../../facts/unique.js';
import { quoteName } from '../../sql/quote.js';
import { contains } from '../../sql/walk.js';
import { remove, replaceSpan, setClause } from '../edit.js';
import { orderSql } from '../paging/page.js';
import { linkedSortKeys } from '../paging/sort-by-link-first.js';
import { movedSql, named, NewTable, outputSql } from '../restate.js';
import { defineRule } from '../rule.js';
import { removingTerm } from './inner.js';
import { hasOnePartition, RANKING_GUARDS, rankingsOf, type Ranking } from './ranking.js';

function* numberedFromTheTop(facts: Facts) {
  for (const ranking of rankingsOf(facts)) {
    const { source, select, node, call, position, top, keepsAll, orderBy } = ranking;
    const isShown = facts
      .usesOf(source)
      .some((use) => use.column.position === position && !contains(node, use.node));
    const needsNumbers = top > 1 && (isShown || !keepsAll);
    const isCut = facts.sourcesOf(select.from).every(({ query }) => query?.limit);
    const isStorable = !isGrouped(select) && orderBy.every(({ expression }) => survivesStorage(expression));
    if (
      call.name === 'ROW_NUMBER' &&
      windowCallsOf(select).length === 1 &&
      !isCut &&
      (isStorable || !needsNumbers) &&
      orderSql(facts, orderBy) &&
      hasOnePartition(facts, ranking)
    )
      yield { ...ranking, needsNumbers };
  }
}

/** The window's order as the body of an ORDER BY. */
const sortKeysSql = (facts: Facts, { select, orderBy }: Ranking) =>
  [...linkedSortKeys(facts, select, orderBy).keys, orderSql(facts, orderBy).replace(' ORDER BY ', '')].join(
    ', ',
  );

/** The source with its first rows taken before they are numbered. */
function numberingAfterwards(facts: Facts, ranking: Ranking): string {
  const { select, call, orderBy, top } = ranking;
  const first = new NewTable(facts, 'first_rows');
  const keys = orderBy.map(
    ({ expression, descending }) =>
      first.value(movedSql(facts, expression), 'sort_key') + (descending ? ' DESC' : ''),
  );
  const items = facts.outputsOf(select).map((output) => {
    const sql =
      output.expression === call
        ? `ROW_NUMBER() OVER (ORDER BY ${keys.join(', ')})`
        : first.value(outputSql(facts, output), `first_${output.name}`);
    return named(sql, quoteName(output.name));
  });
  const { from, where } = select.clauses;
  const rows = facts.text({ start: from!.start, end: (where ?? from!).end });
  return `SELECT ${items.join(', ')} FROM (SELECT ${first.items} ${rows} ORDER BY ${sortKeysSql(facts, ranking)} LIMIT ${top}) ${first.alias}`;
}

/** Within one partition, the rows numbered up to n are the first n. RANK is different: it keeps every tie. */
export const rankToLimit = defineRule({
  id: 'rank-to-limit',
  summary: {
    en: 'Take the first rows with LIMIT, instead of numbering them all',
    zh: '用 LIMIT 取前几行，而不是给所有行编号',
  },
  trigger: 'has_window',
  example: {
    before:
      'SELECT t.id FROM (SELECT id, ROW_NUMBER() OVER (ORDER BY id DESC) AS rn FROM orders) t WHERE t.rn <= 3',
    after: 'SELECT t.id FROM (SELECT id, 1 AS rn FROM orders ORDER BY orders.id DESC LIMIT 3) t',
  },
  match: numberedFromTheTop,
  guards: { sourceIsDeterministic: RANKING_GUARDS.sourceIsDeterministic },
  gain: ({ select, orderBy }, facts) =>
    identifiesResult(
      facts,
      select,
      orderBy.map(({ expression }) => expression),
    )
      ? 'sure'
      : 'possible',
  edits(match, facts) {
    const { node, host, select, call, top, needsNumbers } = match;
    if (needsNumbers) return [replaceSpan(select, numberingAfterwards(facts, match))];
    return [
      replaceSpan(call, '1'),
      ...(select.clauses.window ? [remove(facts, select.clauses.window)] : []),
      ...setClause(facts, select, 'orderBy', sortKeysSql(facts, match)),
      ...setClause(facts, select, 'limit', String(top)),
      ...(match.keepsAll ? removingTerm(facts, host, node) : []),
    ];
  },
});
