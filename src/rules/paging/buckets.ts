import type { Facts } from '../../facts/facts.js';
import { selectGraphs, tablesReadBy, type JoinGraph } from '../../facts/join-graph.js';
import { isPlainSelect } from '../../facts/shape.js';
import type { SourceColumn } from '../../facts/sources.js';
import { fits, isExact, typeOf } from '../../facts/types.js';
import { rowKeyOf } from '../../facts/unique.js';
import type { TextEdit } from '../../sql/edits.js';
import type { Expression, Node, Select } from '../../sql/tree.js';
import { isRepeatable } from '../joins/probes.js';
import { bodyOf, bodySql, NewTable, restated } from '../restate.js';
import { columnSql } from '../text.js';
import { sortsAsItCompares } from './edge.js';
import { isNearTheTop, rowsReadSql, sortsSteadily } from './page.js';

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
    const isKeyed = members.some(({ sources }) => {
      const { query } = sources[0]!;
      return query?.kind === 'setOperation' || (query?.kind === 'select' && query.distinct);
    });
    return key && key.every(sortsAsItCompares) && !isKeyed ? { graph, key, rows } : [];
  });

export const BUCKET_GUARDS = {
  pageIsDeterministic: ({ graph }: KeyedPage, facts: Facts) =>
    isRepeatable(facts, graph) && sortsSteadily(facts, graph.block.orderBy),
};

/** `CASE x WHEN a …` or `FIELD(x, a, …)`, when x is compared with each value in its own type. */
export function choiceOf(facts: Facts, node: Node) {
  const listed = node.kind === 'call' && node.name === 'FIELD' ? node.args : [];
  const [subject, ...values] =
    node.kind === 'case' && node.operand ? [node.operand, ...node.branches.map(({ when }) => when)] : listed;
  if (!subject) return undefined;
  const type = typeOf(facts, subject);
  // FIELD compares anything but texts alone or numbers alone as doubles.
  const suits = (value: Expression) =>
    node.kind === 'case' ||
    (isExact(type)
      ? isExact(typeOf(facts, value))
      : /^(text|enum)$/.test(type.family) && value.kind === 'literal');
  return values.every((value) => fits(facts, value, type) && suits(value)) ? { subject, values } : undefined;
}

export interface Bucket {
  readonly when: string;
  /** The ORDER BY that sorts its rows as the page does. */
  readonly order: string;
}

interface Options {
  /** A term that the buckets stand in for. */
  readonly replaced?: Expression;
  /** The query that gives each key of the buckets' queries once. */
  readonly gathered?: (queries: readonly string[]) => string;
}

/** Joins a page to the keys of the first rows of each bucket. */
export function joiningBuckets(
  facts: Facts,
  { graph: { block, members, terms }, key, rows }: KeyedPage,
  buckets: readonly Bucket[],
  { replaced, gathered = (queries) => queries.join(' UNION ') }: Options = {},
): TextEdit[] {
  const page = new NewTable(facts, 'page_keys');
  const also = key.map((each) => `${columnSql(facts, each)} = ${page.column(each)}`);
  const others = terms.filter((term) => term !== replaced);
  const { from, where } = bodyOf(facts, block, { members, terms: others });
  const branches = buckets.map(
    ({ when, order }) =>
      `(SELECT ${page.items} ${bodySql(facts, { from, where: [when, ...where] })}${order} LIMIT ${rows})`,
  );
  const keys = { sources: [], sql: `(${gathered(branches)}) ${page.alias}` };
  const joined = members.map((member) =>
    member.from === key[0]!.source.node ? { ...member, also } : member,
  );
  return restated(facts, block, bodyOf(facts, block, { members: [keys, ...joined], terms: others }));
}
