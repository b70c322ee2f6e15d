import { sameName } from '../../catalog/catalog.js';
import type { Facts } from '../../facts/facts.js';
import { sharePlacement } from '../../facts/routing/join-route.js';
import { equalTo, termsOn } from '../../facts/routing/links.js';
import { shardKeysOf } from '../../facts/routing/table-route.js';
import { sidesOf } from '../../facts/shape.js';
import type { Source, SourceColumn } from '../../facts/sources.js';
import { quoteName } from '../../sql/quote.js';
import { replace } from '../edit.js';
import { defineRule } from '../rule.js';
import { columnSql } from '../text.js';

const isRowId = ({ source, name }: SourceColumn) =>
  source.table?.indexes.some(
    ({ kind, parts }) =>
      (kind === 'primary' || kind === 'unique') && parts.some(({ column }) => sameName(column ?? '', name)),
  ) && !shardKeysOf(source).some((key) => key.name === name);

/** A child is joined to its parent's id, and both carry a shard key of one name that the statement does not equate. */
function* childrenOfOneOwner(facts: Facts) {
  const terms = new Set(facts.sources.flatMap((source) => termsOn(facts, source)));
  for (const node of terms) {
    const links = sidesOf(node).flatMap(({ subject, operator, other }) => {
      const [child, parent] = [facts.columnOf(subject), facts.columnOf(other)];
      if (operator !== '=' || !child || !parent || child.source.table === parent.source.table) return [];
      if (!isRowId(parent) || !sharePlacement(child.source, parent.source)) return [];
      const keys = shardKeysOf(child.source).map(
        (key, at) => [key, shardKeysOf(parent.source)[at]!] as const,
      );
      const isOpen = keys.some(
        ([one, another]) => !equalTo(facts, one).includes(another) && !equalTo(facts, another).includes(one),
      );
      return isOpen && keys.every(([one, another]) => sameName(one.name, another.name) && one !== child)
        ? { node, child, parent, keys }
        : [];
    });
    yield* links.slice(0, 1);
  }
}

const tableSql = (facts: Facts, { node }: Source) =>
  facts.text({ start: node.start, end: node.kind === 'table' ? node.name.end : node.end });

/** Applications keep an order's lines under the order's own user, but no schema says so: a shard checks no foreign key. */
export const joinWithinShard = defineRule({
  id: 'join-within-shard',
  summary: {
    en: 'Join a child to its parent on their shard key too, so that the join stays on one shard',
    zh: '子表与父表连接时加上分片键，使连接在同一分片内完成',
  },
  trigger: 'is_sharded && (has_join || has_subquery)',
  example: {
    engine: 'tdsql',
    schema:
      'CREATE TABLE carts (id INT NOT NULL, user_id INT NOT NULL, PRIMARY KEY (id, user_id)) shardkey=user_id; CREATE TABLE picks (id INT NOT NULL, user_id INT NOT NULL, cart_id INT, PRIMARY KEY (id, user_id)) shardkey=user_id',
    before: 'SELECT p.id FROM carts c JOIN picks p ON p.cart_id = c.id WHERE c.user_id = 2',
    after:
      'SELECT p.id FROM carts c JOIN picks p ON p.cart_id = c.id AND p.user_id = c.user_id WHERE c.user_id = 2',
  },
  match: childrenOfOneOwner,
  guards: {},
  gain: 'possible',
  correctsPlans: true,
  assumes({ child, parent, keys }, facts) {
    const [from, to] = [child, parent].map(({ source, name }) => `${source.table!.name}.${name}`);
    const names = keys.map(([key]) => key.name).join(', ');
    const equal = (one: SourceColumn, other: SourceColumn) =>
      `child.${quoteName(one.name)} = parent.${quoteName(other.name)}`;
    const agree = keys.map((pair) => equal(...pair)).join(' AND ');
    return {
      statement: {
        en: `Rows where ${from} equals ${to} always have the same ${names}.`,
        zh: `${from} 与 ${to} 相等的行，其 ${names} 总是相同。`,
      },
      check: `SELECT 1 FROM ${tableSql(facts, child.source)} child JOIN ${tableSql(facts, parent.source)} parent ON ${equal(child, parent)} WHERE (${agree}) IS NOT TRUE LIMIT 1`,
    };
  },
  edits({ node, keys }, facts) {
    const added = keys.map((pair) => pair.map((key) => columnSql(facts, key)).join(' = '));
    return [replace(facts, node, [facts.text(node), ...added].join(' AND '))];
  },
});
