import type { Table } from '../catalog/catalog.js';
import { isConstant } from '../facts/deterministic.js';
import type { Facts } from '../facts/facts.js';
import { filtersOf, outerJoinOf, sidesOf } from '../facts/shape.js';
import type { SourceColumn } from '../facts/sources.js';
import { columnType, fits } from '../facts/types.js';
import type { Expression } from '../sql/tree.js';
import { conjuncts } from '../sql/walk.js';
import type { Member } from './member.js';
import type { ShardKeyShares } from './report.js';

const MOST_KEYS = 6;

/** For each sharded table, how much of its work each possible key would send to one shard. */
export function shardKeyShares(members: readonly Member[]): ShardKeyShares[] {
  const tables = new Set(members.flatMap(({ facts }) => facts.tables));
  return [...tables].flatMap((table) => {
    const current = table.shards?.shard_keys ?? [];
    if (current.length === 0 && table.shards?.shard_key_source !== 'missing') return [];
    const uses = members
      .filter(({ facts }) => facts.tables.includes(table))
      .map(({ group, facts }) => ({ ...group, pinned: pinnedColumns(facts, table) }));
    const sum = (some: typeof uses, field: 'calls' | 'share') =>
      some.reduce((total, each) => total + each[field], 0);
    const sharesOf = (columns: string[]) => {
      const routed = uses.filter(({ pinned }) => columns.every((column) => pinned.includes(column)));
      const [calls_share, time_share] = [
        sum(routed, 'calls') / sum(uses, 'calls'),
        sum(routed, 'share') / sum(uses, 'share') || 0,
      ];
      return { columns, current: columns === current, calls_share, time_share };
    };
    const others = [...new Set(uses.flatMap(({ pinned }) => pinned))].filter(
      (column) => column !== current.join(),
    );
    const keys = [...(current.length > 0 ? [current] : []), ...others.map((column) => [column])]
      .map(sharesOf)
      .sort((a, b) => b.calls_share - a.calls_share)
      .filter((key, position) => key.current || position < MOST_KEYS);
    return { table: table.name, calls: sum(uses, 'calls'), keys };
  });
}

/** The columns of a table that have one and the same value wherever the statement reads it. */
function pinnedColumns(facts: Facts, table: Table): string[] {
  const values = pinnedValues(facts);
  const sources = facts.sources.filter((source) => source.table === table);
  return table.columns.flatMap(({ name }, position) => {
    const found = new Set(sources.map(({ columns }) => values.get(columns[position]!)));
    return found.size === 1 && !found.has(undefined) ? name : [];
  });
}

/** The constant that each column must equal, directly or through other columns. */
function pinnedValues(facts: Facts): Map<SourceColumn, string> {
  const values = new Map<SourceColumn, string>();
  const links: [SourceColumn, SourceColumn][] = [];
  for (const source of facts.sources) {
    const { block } = source;
    if (block.kind === 'insert') continue;
    const outer = outerJoinOf(facts, source);
    for (const { subject, other } of [...filtersOf(facts, block), ...conjuncts(outer?.on)].flatMap(
      equalities,
    )) {
      const [column, linked] = [facts.columnOf(subject), facts.columnOf(other)];
      if (column?.source !== source || !fits(facts, other, columnType(column))) continue;
      if (linked) links.push([column, linked]);
      else if (isConstant(facts, other)) values.set(column, facts.text(other));
    }
    const joins = facts.all('join').filter((join) => join.type === 'inner' || join === outer);
    for (const [one, other] of joins.flatMap((join) => facts.sharedColumns(join))) {
      if (one.source === source) links.push([one, other]);
      if (other.source === source) links.push([other, one]);
    }
  }
  for (let known = -1; known < values.size;) {
    known = values.size;
    for (const [column, linked] of links) {
      if (values.has(linked) && !values.has(column)) values.set(column, values.get(linked)!);
    }
  }
  return values;
}

function equalities(term: Expression): { subject: Expression; other: Expression }[] {
  const single = term.kind === 'inList' && !term.negated && term.items.length === 1;
  if (single) return [{ subject: term.operand, other: term.items[0]! }];
  return sidesOf(term).filter(({ operator }) => operator === '=' || operator === '<=>');
}
