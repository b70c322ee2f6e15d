import { isDeterministic } from '../../facts/deterministic.js';
import { survivesStorage } from '../../facts/equal-values.js';
import type { Facts } from '../../facts/facts.js';
import { isAggregate } from '../../facts/functions.js';
import { aggregatesOf, hasSubquery, isPlainSelect } from '../../facts/shape.js';
import { equalMeansIdentical, typeOf } from '../../facts/types.js';
import { quoteName } from '../../sql/quote.js';
import type { Call, Node, Select } from '../../sql/tree.js';
import { conjuncts, descendants, isQuery } from '../../sql/walk.js';
import { groupsOf } from '../../support/groups.js';
import { insertAt, replaceSpan } from '../edit.js';
import { movedSql, named, NewTable } from '../restate.js';
import { defineRule } from '../rule.js';
import { inNamesOf, shapeOf, whereSql } from '../subqueries/correlation.js';
import { allOf } from '../text.js';
import { ignoresOrder } from './calls.js';
import { isAmong } from './groups.js';

/** A SELECT that stands alone, and shows only its grouping keys and aggregates. */
function isSummary(facts: Facts, select: Select): boolean {
  const isKey = (node: Node) => isAmong(facts, node, select.groupBy);
  const shown = select.items.flatMap((item) =>
    descendants(item, (node) => !isAggregate(node) && !isKey(node)),
  );
  return (
    isPlainSelect(select, 'groupBy', 'aggregate') &&
    aggregatesOf(select).length > 0 &&
    !select.hint &&
    !hasSubquery(select) &&
    facts.parentOf(select)?.kind !== 'subquery' &&
    facts.sourcesUsedBy(select).length === 0 &&
    facts.sourcesOf(select.from).every(({ table }) => table) &&
    shown.every((node) => node.kind !== 'star' && (node.kind !== 'column' || isKey(node)))
  );
}

function* repeatedScans(facts: Facts) {
  const { root } = facts.statement;
  const kinOf = (select: Select) =>
    [select.from!, ...select.groupBy].map((node) => shapeOf(facts, select, node)).join('|');
  const summaries =
    facts.context.target.features.cte && isQuery(root)
      ? facts.all('select').filter((select) => isSummary(facts, select))
      : [];
  for (const selects of groupsOf(summaries, kinOf))
    if (selects.length > 1 && isQuery(root)) yield { node: selects[0]!, root, selects };
}

/** An aggregate that gives the same when other rows are passed to it as NULL, and when its value is stored. */
function isConditional(facts: Facts, call: Call): boolean {
  // CASE makes a double of a FLOAT, and drops the zeros of ZEROFILL.
  const isPlain =
    call.name === 'COUNT' ||
    call.args.every((arg) => {
      const { family, name, zerofill } = typeOf(facts, arg);
      return !/^(enum|set|bit|json)$/.test(family) && name !== 'float' && !zerofill && survivesStorage(arg);
    });
  const isStored = survivesStorage(call) || facts.parentOf(call)?.kind === 'selectItem';
  return (
    /^(COUNT|SUM|AVG|MIN|MAX)$/.test(call.name) &&
    call.args.length <= 1 &&
    ignoresOrder(facts, call) &&
    isPlain &&
    isStored
  );
}

/** One pass can count for each SELECT the rows that pass its own filter. A group with none of them is not its group. */
export const shareOnePass = defineRule({
  id: 'share-one-pass',
  summary: {
    en: 'Read the same tables once for several aggregate queries',
    zh: '多个聚合查询对相同的表只读取一次',
  },
  trigger: 'has_aggregate && (has_set_operation || has_derived_table || has_cte)',
  undoneBy: ['inline-source', 'merge-source'],
  example: {
    before:
      "SELECT COUNT(*) AS n FROM orders o WHERE o.status = 'paid' UNION ALL SELECT COUNT(*) FROM orders o",
    after:
      "WITH one_pass AS (SELECT COUNT(CASE WHEN o.status = 'paid' THEN 1 END) AS count_value, COUNT(*) AS count_value2 FROM orders o) SELECT one_pass.count_value AS n FROM one_pass UNION ALL SELECT one_pass.count_value2 AS `COUNT(*)` FROM one_pass",
  },
  match: repeatedScans,
  guards: {
    aggregatesSkipNulls: ({ selects }, facts) =>
      selects.flatMap(aggregatesOf).every((call) => isConditional(facts, call)),
    keysAreSpelledOneWay: ({ selects }, facts) =>
      selects[0]!.groupBy.every(
        (key) => equalMeansIdentical(typeOf(facts, key)) && survivesStorage(facts.meaningOf(key)),
      ),
    queriesAreDeterministic: ({ selects }, facts) =>
      selects.every((select) => isDeterministic(facts, select)),
  },
  gain: 'possible',
  edits({ root, selects }, facts) {
    const [model] = selects as [Select];
    const pass = new NewTable(facts, 'one_pass');
    const keys = model.groupBy.map((key) => movedSql(facts, key));
    const isShared = (select: Select, term: Node) =>
      selects.every((other) =>
        conjuncts(other.where).some((each) => shapeOf(facts, other, each) === shapeOf(facts, select, term)),
      );
    const readers = selects.map((select) => {
      const sql = (node: Node) => inNamesOf(facts, model, select, node);
      const own = conjuncts(select.where)
        .filter((term) => !isShared(select, term))
        .map(sql);
      const value = (name: string, arg?: string, distinct = false) => {
        const counted = own.length > 0 ? `CASE WHEN ${allOf(facts, own)} THEN ${arg ?? 1} END` : (arg ?? '*');
        return pass.value(`${name}(${distinct ? 'DISTINCT ' : ''}${counted})`, `${name.toLowerCase()}_value`);
      };
      const node = (each: Node) => {
        if (isAggregate(each)) return value(each.name, each.args[0] && sql(each.args[0]), each.distinct);
        const at = select.groupBy.findIndex((key) => isAmong(facts, each, [key]));
        return at < 0 ? undefined : pass.value(keys[at]!, 'group_key');
      };
      const items = facts
        .outputsOf(select)
        .map(({ name, expression }) => named(movedSql(facts, expression!, { node }), quoteName(name)));
      const present = keys.length > 0 && own.length > 0 ? [`${value('COUNT')} > 0`] : [];
      return replaceSpan(select, `SELECT ${items.join(', ')} FROM ${pass.alias}${whereSql(facts, present)}`);
    });
    const shared = conjuncts(model.where)
      .filter((term) => isShared(model, term))
      .map((term) => facts.text(term));
    const common = `${pass.alias} AS (SELECT ${pass.items} FROM ${facts.text(model.from!)}${whereSql(facts, shared)}${keys.length > 0 ? ` GROUP BY ${keys.join(', ')}` : ''})`;
    return [
      root.with[0] ? insertAt(root.with[0].start, `${common}, `) : insertAt(root.start, `WITH ${common} `),
      ...readers,
    ];
  },
});
