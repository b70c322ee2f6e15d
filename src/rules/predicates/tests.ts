import { sameName } from '../../catalog/catalog.js';
import type { Facts } from '../../facts/facts.js';
import { isFilter, picksRows, sidesOf } from '../../facts/shape.js';
import type { SourceColumn } from '../../facts/sources.js';
import type { TextEdit } from '../../sql/edits.js';
import { parseExpression } from '../../sql/parse.js';
import type { ComparisonOperator, Expression, Node } from '../../sql/tree.js';
import { contains, descendants } from '../../sql/walk.js';
import { replace } from '../edit.js';
import type { Gain } from '../rule.js';
import { allOf } from '../text.js';

/** A comparison, BETWEEN or IN list in a filter, read as a test of one of its sides. `=` is IN with one value. */
export interface Test {
  readonly node: Expression;
  readonly subject: Expression;
  readonly operator: '<' | '<=' | '>' | '>=' | 'BETWEEN' | 'IN';
  readonly values: readonly Expression[];
}

type Operators = Partial<Record<ComparisonOperator, Test['operator']>>;
const PLAIN: Operators = { '=': 'IN', '<': '<', '<=': '<=', '>': '>', '>=': '>=' };
const NEGATED: Operators = { '<>': 'IN', '<': '>=', '<=': '>', '>': '<=', '>=': '<' };

export function testsOf(node: Node): Test[] {
  if (node.kind === 'between' && !node.negated)
    return [{ node, subject: node.operand, operator: 'BETWEEN', values: [node.low, node.high] }];
  if (node.kind === 'inList' && !node.negated)
    return [{ node, subject: node.operand, operator: 'IN', values: node.items }];
  if (node.kind !== 'comparison' && node.kind !== 'not') return [];
  return sidesOf(node.kind === 'not' ? node.operand : node).flatMap(({ subject, operator, other }) => {
    const read = (node.kind === 'not' ? NEGATED : PLAIN)[operator];
    return read ? { node, subject, operator: read, values: [other] } : [];
  });
}

export const filterTests = (facts: Facts): Test[] =>
  facts.nodes.flatMap(testsOf).filter(({ node }) => isFilter(facts, node));

export const inSql = (subject: string, values: readonly string[]): string =>
  values.length === 1 ? `${subject} = ${values[0]}` : `${subject} IN (${values.join(', ')})`;

/** Whether an index, a partitioning or the choice of a shard may use a bare test of the column. */
export function isSeekable(facts: Facts, { source, name, position }: SourceColumn): boolean {
  const { table, body } = source;
  if (!table) {
    const behind = body?.facts.outputsOf(body.query)[position]?.column;
    return !!behind && behind.source !== source && isSeekable(body.facts, behind);
  }
  return (
    !!table.partitioned ||
    facts.context.target.engine.sharded ||
    table.indexes.some(({ parts }) => parts.some(({ column }) => column && sameName(column, name)))
  );
}

/** Whether an index or a generated column already holds a function of the column, which a rewrite would lose. */
function hasIndexedExpression({ source: { table }, name }: SourceColumn): boolean {
  const expressions = table?.indexes.flatMap(({ parts }) =>
    parts.map(
      ({ column, expression }) =>
        expression ?? table.columns.find((each) => each.name === column)?.generated?.expression,
    ),
  );
  return !!expressions?.some((sql) => sql?.toLowerCase().includes(name.toLowerCase()));
}

/** A condition on a bare column that is true wherever the term `node` is. If `exact`, it is true nowhere else. */
export interface Exposed {
  readonly node: Expression;
  readonly column?: SourceColumn;
  readonly sql: string;
  readonly exact: boolean;
  /** The statement may have some of its bounds of its own. */
  readonly sharesBounds?: boolean;
}

const spelling = (sql: string) => sql.replace(/(`[^`]*`|[a-z_]\w*)\.|[\s`()]/gi, '');

/** Whether part of the condition already stands beside the term, as it does once it has been added. */
function isStated(facts: Facts, { node, sql, sharesBounds }: Exposed): boolean {
  const isTest = ({ kind }: Node) => ['comparison', 'between', 'inList', 'like'].includes(kind);
  const added = descendants(parseExpression(sql, facts.mode), (each) => !isTest(each))
    .filter(isTest)
    .map(({ start, end }) => spelling(sql.slice(start, end)));
  const block = facts.blockOf(node);
  const stated = facts
    .ancestorsOf(node)
    .flatMap((each) => (each.kind === 'and' && facts.blockOf(each) === block ? each.terms : []))
    .filter((term) => !contains(term, node))
    .flatMap((term) => descendants(term).filter(isTest))
    .map((each) => spelling(facts.text(each)));
  return added[sharesBounds ? 'every' : 'some']((each) => stated.includes(each));
}

export function gainOfExposing(exposed: Exposed, facts: Facts): Gain | undefined {
  const { node, column, exact } = exposed;
  if (!picksRows(facts, node)) return exact && facts.placeOf(node) === 'where' ? 'enabling' : undefined;
  if (!exact && isStated(facts, exposed)) return undefined;
  if (!column) return 'enabling';
  const isJoin = facts.columnsIn(node).some(({ source }) => source !== column.source);
  if (isJoin || hasIndexedExpression(column)) return 'possible';
  return exact || isSeekable(facts, column) ? 'sure' : 'possible';
}

/** An exact condition takes the term's place. Any other goes before it, and the term still decides. */
export function exposing({ node, sql, exact }: Exposed, facts: Facts): TextEdit[] {
  return [replace(facts, node, exact ? sql : allOf(facts, [sql, facts.text(node)]))];
}
