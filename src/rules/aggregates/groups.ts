import { isConstant } from '../../facts/deterministic.js';
import { treatsEqualsAlike } from '../../facts/equal-values.js';
import type { Facts } from '../../facts/facts.js';
import { isAggregate } from '../../facts/functions.js';
import { laterUsesOf } from '../../facts/join-graph.js';
import { aggregatesOf } from '../../facts/shape.js';
import { same } from '../../facts/same.js';
import { fixedBy } from '../../facts/unique.js';
import type { TextEdit } from '../../sql/edits.js';
import type { Expression, Node, Select } from '../../sql/tree.js';
import { childrenOf, contains, isExpression } from '../../sql/walk.js';
import { setClause } from '../edit.js';
import { movedSql } from '../restate.js';

export const groupedColumns = (facts: Facts, { groupBy }: Select) =>
  groupBy.flatMap((key) => facts.columnOf(key) ?? []);

export const isAmong = (facts: Facts, node: Node, keys: readonly Expression[]): boolean =>
  isExpression(node) &&
  keys.some((key) => facts.meaningOf(key).kind === facts.meaningOf(node).kind && same(facts, key, node));

/** Whether a node of a grouped SELECT has one value for all the rows of a group. */
export function isPerGroup(facts: Facts, select: Select, root: Node): boolean {
  const { has, sources } = fixedBy(facts, select, groupedColumns(facts, select));
  const holds = (node: Node): boolean => {
    if (isAggregate(node) && facts.blockOf(node) === select) return false;
    const column = facts.columnOf(node);
    if (column && (column.source.block !== select || sources.has(column.source))) return true;
    if (isExpression(node) && (column ? has(column) : isAmong(facts, node, select.groupBy)))
      return treatsEqualsAlike(facts, node);
    const binding = facts.bindingOf(node);
    if (!binding) return childrenOf(node).every(holds);
    return (
      !column &&
      (binding.output && binding.query === select
        ? holds(binding.output.expression!)
        : contains(root, binding.output!.item!))
    );
  };
  return holds(root);
}

/** MariaDB, and MySQL before 8, sort by GROUP BY. */
export function sortsByGroups(facts: Facts): boolean {
  const { engine, features } = facts.context.target;
  return (
    /^(mariadb|spider)$/.test(engine.name) ||
    (/^(mysql|tdsql)$/.test(engine.name) && !features.invisibleIndexes)
  );
}

/** A rule that drops the grouping keeps the order that it gave. */
export function keepingGroupOrder(facts: Facts, select: Select): TextEdit[] {
  const isSeen = !facts.parentOf(select) || select.limit;
  if (!sortsByGroups(facts) || !isSeen || select.orderBy.length > 0) return [];
  const keys = select.groupBy.filter((key) => !isConstant(facts, facts.meaningOf(key)));
  return setClause(facts, select, 'orderBy', keys.map((key) => movedSql(facts, key)).join(', '));
}

/** Whether a SELECT reads one of its tables outside its conditions and its aggregates. */
export const showsColumns = (facts: Facts, select: Select): boolean =>
  facts
    .sourcesOf(select.from)
    .some((source) =>
      laterUsesOf(facts, source).some(
        ({ node }) => !aggregatesOf(select).some((call) => contains(call, node)),
      ),
    );
