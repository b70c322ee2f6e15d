import { isDeterministic } from '../../facts/deterministic.js';
import { ignoresRepeats } from '../../facts/duplicates.js';
import { survivesStorage, treatsEqualsAlike } from '../../facts/equal-values.js';
import type { Facts } from '../../facts/facts.js';
import { isAggregate } from '../../facts/functions.js';
import { reads } from '../../facts/join-graph.js';
import { mayBeNull } from '../../facts/nulls.js';
import { aggregatesOf, filtersOf, hasSubquery } from '../../facts/shape.js';
import type { Source, SourceColumn } from '../../facts/sources.js';
import { isExact, typeOf } from '../../facts/types.js';
import type { Call, Expression, Node, Select } from '../../sql/tree.js';
import { contains, descendants, isExpression } from '../../sql/walk.js';
import { movedSql, type NewTable, type Swap } from '../restate.js';
import { columnSql, operand } from '../text.js';
import { valueOnNulls } from './calls.js';
import { isAmong } from './groups.js';

// Aggregation in two steps: some tables are grouped by all that the rest of the query reads of them, and the query
// then combines those partial results.

interface Split {
  readonly select: Select;
  /** The tables that are grouped first. */
  readonly inside: readonly Source[];
  /** The conditions that go with them. */
  readonly moved: readonly Node[];
  /** They are the optional side of an outer join. */
  readonly optional: boolean;
}

/** Gives the name by which the query reads a partial aggregate. */
type ReadPartial = (name: string, argument: string) => string;

export const readsOnly = (facts: Facts, node: Node, sources: readonly Source[]): boolean =>
  facts.sourcesUsedBy(node).every((source) => sources.includes(source));

const factorsOf = (node: Expression): Expression[] =>
  node.kind === 'binary' && node.operator === '*'
    ? [...factorsOf(node.left), ...factorsOf(node.right)]
    : [node];

function combinedSum(facts: Facts, { inside, optional }: Split, arg: Expression, partial: ReadPartial) {
  if (!isExact(typeOf(facts, arg)) || !survivesStorage(arg)) return undefined;
  const missing = optional ? valueOnNulls(facts, arg, inside) : 'null';
  if (readsOnly(facts, arg, inside)) {
    const sum = partial('SUM', movedSql(facts, arg));
    if (missing === 'null') return `SUM(${sum})`;
    return missing === 'zero' && !mayBeNull(facts, arg) ? `SUM(COALESCE(${sum}, 0))` : undefined;
  }
  const factors = factorsOf(arg);
  const own = factors.filter((factor) => reads(facts, factor, inside));
  if (missing !== 'null' || !own.every((factor) => readsOnly(facts, factor, inside))) return undefined;
  const product = (some: readonly Expression[]) =>
    some.map((factor) => operand(facts, movedSql(facts, factor))).join(' * ');
  return `SUM(${partial('SUM', product(own) || '1')} * ${product(factors.filter((factor) => !own.includes(factor)))})`;
}

function combinedCount(
  facts: Facts,
  { inside, optional }: Split,
  arg: Expression | undefined,
  partial: ReadPartial,
) {
  if (!arg || !mayBeNull(facts, arg))
    return optional ? `SUM(COALESCE(${partial('COUNT', '*')}, 1))` : `SUM(${partial('COUNT', '*')})`;
  const skipsMissing = !optional || valueOnNulls(facts, arg, inside) === 'null';
  return skipsMissing && readsOnly(facts, arg, inside)
    ? `SUM(${partial('COUNT', movedSql(facts, arg))})`
    : undefined;
}

/** An aggregate from partial ones, with its own type. Undefined when it cannot be put together so. */
function combined(facts: Facts, split: Split, call: Call, partial: ReadPartial): string | undefined {
  const { select, inside, optional } = split;
  const {
    name,
    args: [arg],
  } = call;
  if (call.distinct || hasSubquery(call)) return undefined;
  if (name === 'SUM') return combinedSum(facts, split, arg!, partial);
  if (name === 'COUNT') {
    const count = combinedCount(facts, split, arg, partial);
    return (
      count && `CAST(${optional || select.groupBy.length === 0 ? `COALESCE(${count}, 0)` : count} AS SIGNED)`
    );
  }
  if (name === 'AVG') {
    const [sum, count] = [
      combinedSum(facts, split, arg!, partial),
      combinedCount(facts, split, arg, partial),
    ];
    return sum && count && `${sum} / NULLIF(${count}, 0)`;
  }
  if ((name !== 'MIN' && name !== 'MAX') || !reads(facts, arg!, inside) || !readsOnly(facts, arg!, inside))
    return undefined;
  const isPlain = !/^(enum|set|bit|json)$/.test(typeOf(facts, arg!).family) && survivesStorage(arg!);
  return isPlain && (!optional || valueOnNulls(facts, arg!, inside) === 'null')
    ? `${name}(${partial(name, movedSql(facts, arg!))})`
    : undefined;
}

const isCombined = (facts: Facts, split: Split, node: Node) =>
  isAggregate(node) &&
  facts.blockOf(node) === split.select &&
  combined(facts, split, node, () => 'partial') !== undefined;

function isJoinedBy(facts: Facts, select: Select, node: Expression): boolean {
  const parent = facts.parentOf(node)!;
  return (
    parent.kind === 'comparison' &&
    filtersOf(facts, select).includes(parent) &&
    !hasSubquery(node) &&
    typeOf(facts, node).family !== 'other'
  );
}

/** A computed grouping or join key that the inside tables can work out by themselves. */
const isOwnKey = (facts: Facts, { select, inside, optional }: Split, node: Node) =>
  !optional &&
  isExpression(node) &&
  !facts.bindingOf(node) &&
  (isAmong(facts, node, select.groupBy) || isJoinedBy(facts, select, node)) &&
  reads(facts, node, inside) &&
  readsOnly(facts, node, inside) &&
  survivesStorage(node);

/** What the rest of the query reads of the inside tables, and so what they must be grouped by. */
export function keysOfSplit(facts: Facts, split: Split): Expression[] {
  const isKey = (node: Node) =>
    (!facts.bindingOf(node)?.output && split.inside.includes(facts.columnOf(node)?.source as Source)) ||
    isOwnKey(facts, split, node);
  const isLeft = (node: Node) => split.moved.includes(node) || isCombined(facts, split, node);
  const nodes = descendants(split.select, (node) => !isLeft(node) && !isKey(node));
  return nodes.filter(
    (node) => !split.moved.some((each) => contains(each, node)) && isKey(node),
  ) as Expression[];
}

export const SPLIT_GUARDS = {
  aggregatesCanBeCombined: (split: Split, facts: Facts) =>
    aggregatesOf(split.select).every((call) => isCombined(facts, split, call) || ignoresRepeats(call)),
  keysAreReadAsGrouped: (split: Split, facts: Facts) =>
    keysOfSplit(facts, split).every((key) => {
      const parent = facts.parentOf(key)!;
      const isWhole =
        /^(select|selectItem|orderItem)$/.test(parent.kind) && isAmong(facts, key, split.select.groupBy);
      return isWhole || isAggregate(parent) || treatsEqualsAlike(facts, key);
    }),
  queryIsDeterministic: ({ select }: Split, facts: Facts) =>
    [select.from!, ...select.items, ...select.groupBy, ...select.orderBy, select.where, select.having].every(
      (node) => !node || isDeterministic(facts, node),
    ),
};

/** Writes the query in terms of `table`, and gathers in `keys` what that table is to be grouped by. */
export function combining(facts: Facts, split: Split, table: NewTable, keys: Set<string>): Swap {
  const partial: ReadPartial = (name, argument) =>
    table.value(`${name}(${argument})`, `${name.toLowerCase()}_${/(\w+)\W*$/.exec(argument)?.[1] ?? 'rows'}`);
  return {
    node(node: Node) {
      if (isCombined(facts, split, node)) return combined(facts, split, node as Call, partial);
      if (!isOwnKey(facts, split, node)) return undefined;
      keys.add(movedSql(facts, node));
      return table.value(movedSql(facts, node), 'group_key');
    },
    column(column: SourceColumn) {
      if (!split.inside.includes(column.source)) return undefined;
      keys.add(columnSql(facts, column));
      return table.column(column);
    },
  };
}
