import { isConstant } from '../../facts/deterministic.js';
import { branchesAgree, survivesStorage } from '../../facts/equal-values.js';
import { cached, type Facts } from '../../facts/facts.js';
import {
  aggregatesOf,
  filtersOf,
  hasSubquery,
  isGrouped,
  isRecursive,
  leavesOf,
  outerJoinOf,
  windowCallsOf,
} from '../../facts/shape.js';
import type { Output, Source } from '../../facts/sources.js';
import { fixedBy } from '../../facts/unique.js';
import { optionalSide } from '../../facts/visible.js';
import { isWritten } from '../../facts/write-target.js';
import type { TextEdit } from '../../sql/edits.js';
import type { Block, CommonTable, Expression, Node, Query, Select } from '../../sql/tree.js';
import { conjuncts, contains, findAll, isQuery, joinsOf, unwrap } from '../../sql/walk.js';
import { groupedColumns, isAmong } from '../aggregates/groups.js';
import { changeOn, changeTerms, removeItems } from '../edit.js';
import { sourceSql } from '../text.js';
import { windowOf } from './windows.js';

/** A derived table, or a common table with one reader: a query that may be changed to suit its host. */
export interface Inner {
  readonly source: Source;
  readonly host: Block;
  readonly query: Query;
}

export const readersOf = (facts: Facts, common: CommonTable): Source[] =>
  facts.sources.filter((source) => source.common === common);

export const innersOf = (facts: Facts): Inner[] => innersIn(facts, facts);

/** MariaDB may run a grouped source for each joined row, and so let it see what the write has done so far. */
export function maySeeItsOwnWrites(facts: Facts, query: Query): boolean {
  if (!/^(update|delete)$/.test(facts.statement.root.kind) || facts.context.target.engine.name === 'mysql')
    return false;
  return findAll(query, 'table').some((node) => isOfWrittenTable(facts, facts.sourceOf(node)));
}

/** Whether the statement writes a source's table, under any name. */
export const isOfWrittenTable = (facts: Facts, { table }: Source): boolean =>
  !isQuery(facts.statement.root) &&
  facts.sources.some((each) => each.table === table && isWritten(facts, each));

const innersIn = cached((facts) =>
  facts.sources.flatMap((source) => {
    const { query, common, block, unknown } = source;
    const isShared = common && (readersOf(facts, common).length > 1 || isRecursive(facts, common));
    return query && !unknown && !isShared && block.kind !== 'insert' && !maySeeItsOwnWrites(facts, query)
      ? { source, host: block, query: unwrap(query) }
      : [];
  }),
);

/** The terms that a row of the source must pass to matter. */
export function termsOn(facts: Facts, { source, host }: Inner): readonly Expression[] {
  const join = outerJoinOf(facts, source);
  if (!join) return filtersOf(facts, host);
  return optionalSide(join) === source.node ? conjuncts(join.on) : [];
}

export function removingTerm(facts: Facts, host: Block, term: Expression): TextEdit[] {
  const join = joinsOf(host.from).find(({ on }) => on && contains(on, term));
  return join ? changeOn(facts, join, { remove: [term] }) : changeTerms(facts, host, { remove: [term] });
}

function selectsWholeGroups(facts: Facts, select: Select, { expression, column }: Output): boolean {
  if (select.rollup || (isGrouped(select) && select.groupBy.length === 0)) return false;
  if (expression && isConstant(facts, expression)) return true;
  const isComputed =
    expression &&
    (aggregatesOf(expression).length + windowCallsOf(expression).length > 0 || hasSubquery(expression));
  if (isComputed || (expression && !survivesStorage(expression))) return false;
  const isKey = (keys: readonly Expression[]) =>
    column ? keys.some((key) => facts.columnOf(key) === column) : isAmong(facts, expression!, keys);
  const isFixed = column && fixedBy(facts, select, groupedColumns(facts, select)).has(column);
  return (
    (!isGrouped(select) || isKey(select.groupBy) || !!isFixed) &&
    windowCallsOf(select).every((call) => isKey(windowOf(select, call).partitionBy))
  );
}

/** Whether a test of one of a query's columns may be made on its tables' rows, and leaves the other rows as they were. */
export function passesThrough(facts: Facts, query: Query, position: number): boolean {
  const isCut = (each: Query): boolean =>
    !!each.limit ||
    (each.kind === 'parenthesized'
      ? isCut(each.query)
      : each.kind === 'setOperation' && each.branches.some(isCut));
  const leaves = leavesOf(query);
  const isText = (leaf: Query) => {
    const value = facts.outputsOf(leaf)[position]?.expression;
    return value?.kind === 'literal' && value.type === 'string';
  };
  return (
    !isCut(query) &&
    branchesAgree(facts, query, position, true) &&
    // A literal takes the collation of a column that it is merged with.
    leaves.some(isText) === leaves.every(isText) &&
    leaves.every(
      (leaf) => leaf.kind === 'select' && selectsWholeGroups(facts, leaf, facts.outputsOf(leaf)[position]!),
    )
  );
}

/** The SELECTs that a query's rows come from, when each has tables. */
export function selectsOf(query: Query): Select[] | undefined {
  const leaves = leavesOf(query);
  return leaves.every((leaf): leaf is Select => leaf.kind === 'select' && !!leaf.from) ? leaves : undefined;
}

/** Whether the tables that a node names would be the same ones if it were written at `place`. */
export function meansTheSameAt(facts: Facts, node: Node, place: Node): boolean {
  const visible = [place, ...facts.ancestorsOf(place)].flatMap((each) =>
    'with' in each
      ? each.with.filter((common) => each === place || common.end <= place.start).toReversed()
      : [],
  );
  return findAll(node, 'table').every((table) => {
    const { common } = facts.sourceOf(table);
    const found = table.schema ? undefined : visible.find(({ name }) => name.key === table.name.key);
    return found === common || (!!common && contains(node, common));
  });
}

export function droppingCommon(facts: Facts, common: CommonTable): TextEdit[] {
  const owner = facts.parentOf(common) as Query | Block;
  if (owner.with.length > 1) return removeItems(owner.with, (each) => each === common);
  return [{ start: owner.clauses.with!.start, end: owner.clauses.head.start, text: '' }];
}

/** Whether a source's query can stand in its place as a derived table. */
export function standsInPlace(facts: Facts, { common, node }: Source): boolean {
  if (!common) return true;
  const namesColumns = !common.columns || facts.context.target.features.lateral;
  return (
    namesColumns &&
    facts.sourcesUsedBy(common.query).length === 0 &&
    meansTheSameAt(facts, common.query, node)
  );
}

/** A source as a derived table with this query. */
export function derivedSql(facts: Facts, source: Source, query: string): string {
  const { columns } = source.common ?? (source.node.kind === 'derived' ? source.node : {});
  return `(${query}) ${sourceSql(facts, source)}${columns ? ` (${columns.map((name) => facts.text(name)).join(', ')})` : ''}`;
}
