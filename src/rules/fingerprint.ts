import type { Facts } from '../facts/facts.js';
import { isAggregate } from '../facts/functions.js';
import type { Node } from '../sql/tree.js';
import { isQuery } from '../sql/walk.js';

const is = (kind: Node['kind']) => (node: Node) => node.kind === kind;
const calls = (names: RegExp) => (node: Node) => node.kind === 'call' && names.test(node.name);

/** Each is true of a statement when it is true of any of its nodes. */
const SIGNS = {
  has_count: calls(/^COUNT$/),
  has_min_max: calls(/^(MIN|MAX)$/),
  has_avg: calls(/^AVG$/),
  has_aggregate: isAggregate,
  has_window: is('window'),
  has_concat: (node) => calls(/^CONCAT(_WS)?$/)(node) || (node.kind === 'binary' && node.operator === '||'),
  has_function: (node) => (node.kind === 'call' && !isAggregate(node)) || node.kind === 'cast',
  has_arithmetic: (node) => node.kind === 'binary' || node.kind === 'unary',
  has_case: (node) => node.kind === 'case' || calls(/^IF$/)(node),
  has_join: is('join'),
  has_left_join: (node) => node.kind === 'join' && node.type === 'left',
  has_right_join: (node) => node.kind === 'join' && node.type === 'right',
  has_inner_join: (node) => node.kind === 'join' && node.type === 'inner',
  has_union: (node) => node.kind === 'setOperation' && node.operator === 'UNION' && !node.all,
  has_union_all: (node) => node.kind === 'setOperation' && node.operator === 'UNION' && node.all,
  has_set_operation: is('setOperation'),
  has_distinct: (node) => (node.kind === 'select' || node.kind === 'call') && node.distinct,
  has_group_by: (node) => node.kind === 'select' && node.groupBy.length > 0,
  has_having: (node) => node.kind === 'select' && node.having !== undefined,
  has_order_by: (node) => 'clauses' in node && node.orderBy.length > 0,
  has_limit: is('limit'),
  has_offset: (node) => node.kind === 'limit' && node.offset !== undefined,
  has_order_limit: (node) => 'clauses' in node && node.orderBy.length > 0 && node.limit !== undefined,
  has_subquery: (node, facts) => isQuery(node) && facts.blockOf(node) !== undefined,
  has_in_subquery: is('inQuery'),
  has_exists: is('exists'),
  has_any_all: is('quantified'),
  has_scalar_subq: is('subquery'),
  has_derived_table: is('derived'),
  has_lateral: (node) => node.kind === 'derived' && node.lateral,
  has_cte: is('commonTable'),
  has_view: (node, facts) => node.kind === 'table' && facts.sourceOf(node).view !== undefined,
  has_in_list: is('inList'),
  has_single_in: (node) => node.kind === 'inList' && node.items.length === 1,
  has_not_in: (node, facts) =>
    (node.kind === 'inList' || node.kind === 'inQuery') &&
    (node.negated || facts.parentOf(node)?.kind === 'not'),
  has_or: is('or'),
  has_not: is('not'),
  has_like: is('like'),
  has_row: is('row'),
  is_update: is('update'),
  is_delete: is('delete'),
  is_insert: is('insert'),
  is_sharded: (_, facts) => facts.context.target.engine.sharded,
} satisfies Record<string, (node: Node, facts: Facts) => boolean>;

export type Fingerprint = Readonly<Record<keyof typeof SIGNS, boolean>>;
export const FINGERPRINT_NAMES = Object.keys(SIGNS) as readonly (keyof Fingerprint)[];

export function fingerprintOf(facts: Facts): Fingerprint {
  const nodes = facts.nodes.filter(({ kind }) => kind !== 'literal' && kind !== 'column');
  const entries = FINGERPRINT_NAMES.map((name) => [name, nodes.some((node) => SIGNS[name](node, facts))]);
  return Object.fromEntries(entries) as Fingerprint;
}
