import { neededColumns } from '../../facts/cost/access.js';
import { branchesAgree, branchType, survivesStorage } from '../../facts/equal-values.js';
import type { Facts } from '../../facts/facts.js';
import { joinGraphOf } from '../../facts/join-graph.js';
import { aggregatesOf, isPlainSelect } from '../../facts/shape.js';
import type { SourceColumn } from '../../facts/sources.js';
import type { ValueType } from '../../facts/types.js';
import { quoteName } from '../../sql/quote.js';
import type { Node, Select } from '../../sql/tree.js';
import { unwrap } from '../../sql/walk.js';
import { replaceSpan } from '../edit.js';
import { bodyOf, bodySql, movedSql, named, NewTable, outputSql, restated } from '../restate.js';
import { defineRule } from '../rule.js';
import { droppingCommon, innersOf, standsInPlace } from '../sources/inner.js';
import { edited } from '../text.js';
import { combining, keysOfSplit, readsOnly, SPLIT_GUARDS } from './partial.js';

function* aggregatedUnions(facts: Facts) {
  for (const { source, host: select, query: union } of innersOf(facts)) {
    if (select.kind !== 'select' || aggregatesOf(select).length === 0 || select.rollup || source.nullExtended)
      continue;
    if (
      union.kind !== 'setOperation' ||
      union.operator !== 'UNION' ||
      !union.all ||
      union.limit ||
      union.with.length > 0
    )
      continue;
    const branches = union.branches.map(unwrap);
    const graph = joinGraphOf(facts, select);
    const isPlaced =
      standsInPlace(facts, source) &&
      facts.sourcesUsedBy(union).length === 0 &&
      facts.usesOf(source).every(({ node }) => node.kind !== 'star');
    if (!graph || !isPlaced || !branches.every((branch) => isPlainSelect(branch))) continue;
    const own = graph.terms.filter((term) => readsOnly(facts, term, [source]));
    const split = { select, inside: [source], moved: [source.node, ...own], optional: false };
    if (graph.members.length === 1 || keysOfSplit(facts, split).length > 0)
      yield { node: source.node, ...split, source, union, branches: branches as Select[], graph, own };
  }
}

/** Whether it cannot matter to what is done with a number how many zeros follow its point. */
function ignoresScale(facts: Facts, use: Node): boolean {
  const parent = facts.parentOf(use)!;
  if (parent.kind === 'call' && /^(SUM|AVG|MIN|MAX|COUNT)$/.test(parent.name)) return true;
  const passesOn =
    /^(case|unary)$/.test(parent.kind) ||
    (parent.kind === 'binary' && /^[-+*]$/.test(parent.operator)) ||
    (parent.kind === 'call' && /^(IF|IFNULL|COALESCE|ABS)$/.test(parent.name));
  return passesOn
    ? ignoresScale(facts, parent)
    : /^(select|selectItem|orderItem|comparison|between|inList|is)$/.test(parent.kind);
}

/** Whether the host reads a column alike in each branch's own type and in the type that the union gives it. */
function hidesConversion(facts: Facts, column: SourceColumn, branches: readonly Select[]): boolean {
  const types = branches.map((branch) => branchType(facts, branch, column.position));
  const [first] = types as [ValueType];
  const uses = facts.usesOf(column.source).flatMap((use) => (use.column === column ? use.node : []));
  if (types.some(({ family, unsigned }) => family !== first.family || !unsigned !== !first.unsigned))
    return uses
      .map((use) => facts.parentOf(use)!)
      .every((parent) => parent.kind === 'call' && /^(SUM|MIN|MAX|COUNT)$/.test(parent.name));
  const hasOneScale = types.every(
    ({ scale, name }) => scale === first.scale && (!!name || first.family !== 'decimal'),
  );
  return hasOneScale || uses.every((use) => ignoresScale(facts, use));
}

/** Each branch's rows may be folded by themselves and the results combined, if the union converts none of their values. */
export const aggregateEachBranch = defineRule({
  id: 'aggregate-each-branch',
  summary: {
    en: 'Aggregate each branch of a UNION ALL, instead of storing all their rows first',
    zh: '分别聚合 UNION ALL 的每个分支，而不是先存储全部行',
  },
  trigger: 'has_union_all && has_aggregate',
  example: {
    before:
      'SELECT SUM(t.total) AS money FROM (SELECT total FROM orders UNION ALL SELECT amount FROM payments) t',
    after:
      'SELECT SUM(t.sum_total) AS money FROM (SELECT SUM(t.total) AS sum_total FROM (SELECT orders.total FROM orders) t UNION ALL SELECT SUM(t.total) AS sum_total FROM (SELECT payments.amount AS total FROM payments) t) t',
  },
  match: aggregatedUnions,
  guards: {
    ...SPLIT_GUARDS,
    branchesHaveOneType: ({ source, union, branches }, facts) =>
      neededColumns(facts, source).every(({ position }) => {
        const values = branches.flatMap((branch) => facts.outputsOf(branch)[position]!.expression ?? []);
        return (
          branchesAgree(facts, union, position, true) &&
          values.every(survivesStorage) &&
          hidesConversion(facts, source.columns[position]!, branches)
        );
      }),
  },
  gain: 'possible',
  edits(match, facts) {
    const { select, source, branches, graph, own } = match;
    const table = new NewTable(facts, source);
    const keys = new Set<string>();
    const swap = combining(facts, match, table, keys);
    const outside = (sql: string) => {
      const members = graph.members.map((member) =>
        member.from === source.node ? { ...member, sql } : member,
      );
      return restated(
        facts,
        select,
        bodyOf(facts, select, { members, terms: graph.terms.filter((term) => !own.includes(term)) }, swap),
        swap,
      );
    };
    // The first writing gathers the table's columns.
    outside('');
    const where = own.map((term) => movedSql(facts, term));
    const partials = branches.map((branch) => {
      const items = neededColumns(facts, source).map(({ name, position }) =>
        named(outputSql(facts, facts.outputsOf(branch)[position]!), quoteName(name)),
      );
      const list = { start: branch.items[0]!.start, end: branch.items.at(-1)!.end };
      const from = `(${edited(facts, branch, [replaceSpan(list, items.join(', ') || '1')])}) ${table.alias}`;
      return `SELECT ${table.items} ${bodySql(facts, { from, where })}${keys.size > 0 ? ` GROUP BY ${[...keys].join(', ')}` : ''}`;
    });
    return [
      ...(source.common ? droppingCommon(facts, source.common) : []),
      ...outside(`(${partials.join(' UNION ALL ')}) ${table.alias}`),
    ];
  },
});
