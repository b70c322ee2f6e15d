import type { Facts } from '../../facts/facts.js';
import { selectGraphs, tablesReadBy, type JoinGraph } from '../../facts/join-graph.js';
import { isPlainSelect } from '../../facts/shape.js';
import type { SourceColumn } from '../../facts/sources.js';
import { rowKeyOf } from '../../facts/unique.js';
import type { TextEdit } from '../../sql/edits.js';
import type { Expression, OrderItem, Select } from '../../sql/tree.js';
import { isRepeatable } from '../joins/probes.js';
import { bodyOf, bodySql, NewTable, restated } from '../restate.js';
import { columnSql } from '../text.js';
import { sortsAsItCompares } from './edge.js';
import { isNearTheTop, orderSql, rowsReadSql, sortsSteadily } from './page.js';

// A row that is not among the first n of its own bucket is not among the first n of all.

export const MOST_BUCKETS = 12;

/** A short page whose order comes from one table, which has this key. */
interface KeyedPage {
  readonly graph: JoinGraph<Select>;
  readonly key: readonly SourceColumn[];
  readonly rows: string;
}

export const keyedPages = (facts: Facts): KeyedPage[] =>
  selectGraphs(facts).flatMap((graph) => {
    const { block, members } = graph;
    const rows = block.limit && isNearTheTop(block.limit) && rowsReadSql(facts, block.limit);
    if (!rows || !isPlainSelect(block, 'with', 'orderBy', 'limit') || facts.sourcesUsedBy(block).length > 0)
      return [];
    const [source, another] = tablesReadBy(facts, block, ...block.orderBy);
    const key =
      source &&
      !another &&
      members.some(({ from, on }) => from === source.node && !on) &&
      rowKeyOf(facts, source);
    const isKeyed = members.some(({ sources }) => sources[0]!.query?.kind === 'setOperation');
    return key && key.every(sortsAsItCompares) && !isKeyed ? { graph, key, rows } : [];
  });

export const BUCKET_GUARDS = {
  pageIsDeterministic: ({ graph }: KeyedPage, facts: Facts) =>
    isRepeatable(facts, graph) && sortsSteadily(facts, graph.block.orderBy),
};

/** Joins a page to the keys of the first rows of each bucket. The buckets stand in for the term `replaced`. */
export function joiningBuckets(
  facts: Facts,
  { graph: { block, members, terms }, key, rows }: KeyedPage,
  buckets: readonly string[],
  orderBy: readonly OrderItem[],
  replaced?: Expression,
): TextEdit[] {
  const page = new NewTable(facts, 'page_keys');
  const also = key.map((each) => `${columnSql(facts, each)} = ${page.column(each)}`);
  const others = terms.filter((term) => term !== replaced);
  const { from, where } = bodyOf(facts, block, { members, terms: others });
  const branches = buckets.map(
    (bucket) =>
      `(SELECT ${page.items} ${bodySql(facts, { from, where: [bucket, ...where] })}${orderSql(facts, orderBy)} LIMIT ${rows})`,
  );
  const keys = { sources: [], sql: `(${branches.join(' UNION ')}) ${page.alias}` };
  const joined = members.map((member) =>
    member.from === key[0]!.source.node ? { ...member, also } : member,
  );
  return restated(facts, block, bodyOf(facts, block, { members: [keys, ...joined], terms: others }));
}
