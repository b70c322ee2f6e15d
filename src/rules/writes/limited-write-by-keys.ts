import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { hasSubquery } from '../../facts/shape.js';
import { isTotalOrder, rowKeyOf } from '../../facts/unique.js';
import { findAll } from '../../sql/walk.js';
import { setClause } from '../edit.js';
import { defineRule } from '../rule.js';
import { JoinedTable } from '../subqueries/scalar.js';
import { columnSql } from '../text.js';
import { isOrderFree, joining } from './joining.js';

function* limitedWrites(facts: Facts) {
  const node = facts.statement.root;
  if ((node.kind !== 'update' && node.kind !== 'delete') || node.from.kind !== 'table') return;
  const key = rowKeyOf(facts, facts.sourceOf(node.from));
  if (key && node.where && node.limit) yield { node, key, where: node.where };
}

/** A write with LIMIT can have no join, so the server tests row after row. A SELECT of the same keys can have one. */
export const limitedWriteByKeys = defineRule({
  id: 'limited-write-by-keys',
  summary: {
    en: 'Pick the rows of an UPDATE or DELETE that has a LIMIT with a SELECT, which the server can plan freely',
    zh: '用 SELECT 选出带 LIMIT 的 UPDATE 或 DELETE 的目标行，使服务器可以自由规划',
  },
  trigger: '(is_update || is_delete) && has_limit',
  example: {
    before:
      'DELETE FROM events WHERE customer_id IN (SELECT id FROM customers WHERE deleted_at IS NOT NULL) ORDER BY id LIMIT 2',
    after:
      'DELETE events FROM events JOIN (SELECT events.id AS id_key FROM events WHERE customer_id IN (SELECT id FROM customers WHERE deleted_at IS NOT NULL) ORDER BY id LIMIT 2) picked ON picked.id_key = events.id',
  },
  match: limitedWrites,
  guards: {
    filterIsDeterministic: ({ node, where }, facts) =>
      [where, ...node.orderBy].every((each) => isDeterministic(facts, each)),
    rowOrderDoesNotMatter: ({ node }, facts) => isOrderFree(facts, node),
  },
  gain: ({ where }) =>
    hasSubquery(where) ? 'possible' : findAll(where, 'or').length > 0 ? 'enabling' : undefined,
  assumes({ node, where }, facts) {
    if (isTotalOrder(facts, node)) return undefined;
    const count = facts.text(node.limit!.count);
    const common = node.clauses.with ? `${facts.text(node.clauses.with)} ` : '';
    return {
      statement: {
        en: `No more than ${count} rows match. If more do, the original does not say which it takes, and this may take others.`,
        zh: `匹配的行不超过 ${count} 行；若更多，原语句并未规定取哪些行，改写后可能取到不同的行。`,
      },
      check: `${common}SELECT 1 FROM ${facts.text(node.from)} WHERE ${facts.text(where)} LIMIT ${count}, 1`,
    };
  },
  edits({ node, key }, facts) {
    const { where, orderBy, limit } = node.clauses;
    const table = new JoinedTable(facts, 'picked');
    const on = key.map(
      (column) =>
        `${table.column(columnSql(facts, column), `${column.name}_key`)} = ${columnSql(facts, column)}`,
    );
    const clauses = [where, orderBy, limit].flatMap((clause) => (clause ? facts.text(clause) : [])).join(' ');

    const picked = `(SELECT ${table.items} FROM ${facts.text(node.from)} ${clauses}) ${table.alias}`;
    return [
      ...joining(facts, node, 'JOIN', picked, on),
      ...(['where', 'orderBy', 'limit'] as const).flatMap((clause) => setClause(facts, node, clause)),
    ];
  },
});
