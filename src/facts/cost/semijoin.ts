import type * as tree from '../../sql/tree.js';
import { conjuncts, isBlock, unwrap } from '../../sql/walk.js';
import { cached } from '../facts.js';
import { filtersOf, isPlainSelect, sidesOf } from '../shape.js';
import type { SourceColumn } from '../sources.js';

/** What the server can do with an IN or EXISTS subquery. */
interface Semijoin {
  readonly query: tree.Query;
  /** The outer columns that it equates with its own. */
  readonly links: readonly { readonly outer: SourceColumn; readonly inner?: SourceColumn }[];
  /** It becomes part of the outer join order. */
  readonly flattens: boolean;
  /** Its rows can be found once for all outer rows. */
  readonly detaches: boolean;
  /** It can be read first. */
  readonly drives: boolean;
}

export const semijoinOf = cached((facts, node: tree.Node): Semijoin | undefined => {
  if (node.kind !== 'inQuery' && node.kind !== 'exists') return undefined;
  const query = unwrap(node.query);
  const block = facts.blockOf(node);
  const parent = facts.parentOf(node)!;
  const term = parent.kind === 'not' ? parent : node;
  const negated = term !== node || (node.kind === 'inQuery' && node.negated);
  const topLevel = !!block && filtersOf(facts, block).includes(term);
  const flattens = topLevel && isPlainSelect(query, 'distinct', 'orderBy');

  const operand = node.kind === 'inQuery' ? facts.columnOf(node.operand) : undefined;
  const correlated = conjuncts(isBlock(query) ? query.where : undefined).filter((each) =>
    facts.sourcesUsedBy(each).some((source) => source.block !== query),
  );
  const equated = correlated.flatMap(sidesOf).flatMap(({ subject, operator, other }) => {
    const [outer, inner] = [facts.columnOf(subject), facts.columnOf(other)];
    return operator === '=' && outer && outer.source.block === block && inner?.source.block === query
      ? { outer, inner }
      : [];
  });
  const own =
    operand && operand.source.block === block
      ? [{ outer: operand, inner: facts.outputsOf(query)[0]?.column }]
      : [];
  const detaches = flattens && equated.length === correlated.length;
  return { query, links: [...own, ...equated], flattens, detaches, drives: detaches && !negated };
});
