import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { isAggregate } from '../../facts/functions.js';
import { mayPassAsNull } from '../../facts/nulls.js';
import { isPlainSelect, sidesOf } from '../../facts/shape.js';
import type { SourceColumn } from '../../facts/sources.js';
import { columnType, sameType } from '../../facts/types.js';
import { keysOf } from '../../facts/unique.js';
import type { Expression, Query } from '../../sql/tree.js';
import { groupedColumns } from '../aggregates/groups.js';
import { insertAt, replace } from '../edit.js';
import { defineRule } from '../rule.js';
import { columnSql, nameMaker, sourceSql } from '../text.js';
import { innersOf, termsOn } from './inner.js';

/** `SELECT MAX(t.c) … GROUP BY t.k`, compared with `c` of another use of that table. */
function extremeOf(facts: Facts, query: Query, position: number, value: Expression) {
  const call = facts.outputsOf(query)[position]?.expression;
  if (
    !isPlainSelect(query, 'groupBy', 'aggregate', 'having', 'orderBy') ||
    !call ||
    !isAggregate(call) ||
    !/^(MIN|MAX)$/.test(call.name)
  )
    return undefined;
  const [inner, outer] = [facts.columnOf(call.args[0]!), facts.columnOf(value)];
  if (
    !inner?.stored ||
    inner.stored !== outer?.stored ||
    inner.source.block !== query ||
    outer.source.nullExtended
  )
    return undefined;
  const keys = groupedColumns(facts, query).filter(
    (key) => key.source === inner.source && sameType(columnType(key), columnType(key)),
  );
  const isLinked = facts.sourcesUsedBy(query).length > 0;
  return keys.length > 0 && !isLinked ? { select: query, outer, keys } : undefined;
}

function* extremeRows(facts: Facts) {
  for (const inner of innersOf(facts)) {
    const { source, query } = inner;
    const terms = termsOn(facts, inner);
    const isJoinedOnce =
      terms.filter(
        (term) => facts.sourcesUsedBy(term).includes(source) && facts.sourcesUsedBy(term).length > 1,
      ).length === 1;
    const { columns } = source.common ?? (source.node.kind === 'derived' ? source.node : {});
    if (!isJoinedOnce || columns || facts.usesOf(source).some((use) => use.node.kind === 'star')) continue;
    for (const node of terms) {
      for (const { subject, operator, other } of sidesOf(node)) {
        const column = operator === '=' ? facts.columnOf(subject) : undefined;
        const found = column?.source === source && extremeOf(facts, query, column.position, other);
        if (found) yield { node, ...found, source };
      }
    }
  }
}

/** A unique value names one row, so a group whose MAX is that value is the row's own group. */
export const linkExtremeRow = defineRule({
  id: 'link-extreme-row',
  summary: {
    en: 'Compare a row with the MAX or MIN of its own group, instead of with that of every group',
    zh: '只与该行所在分组的 MAX 或 MIN 比较，而不是与所有分组比较',
  },
  trigger: 'has_min_max && has_group_by',
  example: {
    before:
      'SELECT o.total FROM orders o JOIN (SELECT MAX(x.id) AS id FROM orders x GROUP BY x.customer_id) m ON m.id = o.id',
    after:
      'SELECT o.total FROM orders o JOIN (SELECT MAX(x.id) AS id, x.customer_id AS group_customer_id FROM orders x GROUP BY x.customer_id) m ON m.id = o.id AND m.group_customer_id = o.customer_id',
  },
  match: extremeRows,
  guards: {
    valueNamesOneRow: ({ outer }, facts) =>
      keysOf(facts, outer.source).some((key) => key.length === 1 && key[0] === outer),
    groupsAreDeterministic: ({ select }, facts) => isDeterministic(facts, select),
  },
  gain: 'enabling',
  edits({ node, select, outer, keys, source }, facts) {
    const equal = (sql: string, key: SourceColumn) => {
      const own = outer.source.columns[key.position]!;
      return `${sql} ${mayPassAsNull(facts, key) ? '<=>' : '='} ${columnSql(facts, own)}`;
    };
    const name = nameMaker(facts);
    const names = keys.map((key) => name(`group_${key.name}`));
    const links = keys.map((key, at) => equal(`${sourceSql(facts, source)}.${names[at]}`, key));
    return [
      insertAt(
        select.items.at(-1)!.end,
        keys.map((key, at) => `, ${columnSql(facts, key)} AS ${names[at]}`).join(''),
      ),
      replace(facts, node, [facts.text(node), ...links].join(' AND ')),
    ];
  },
});
