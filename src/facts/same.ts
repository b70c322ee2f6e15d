import type * as tree from '../sql/tree.js';
import { contains } from '../sql/walk.js';
import type { Facts } from './facts.js';
import type { Source, SourceColumn } from './sources.js';

/** Fields that say only how something was written. */
const SPELLING = new Set([
  ...['start', 'end', 'parenthesized', 'token', 'clauses', 'keyword', 'keywords'],
  ...['hint', 'indexHints', 'alias', 'style'],
]);

/** Gives a source a label, so that two uses of one table can count as the same. */
type SourceLabel = (source: Source) => string | undefined;

/**
 * Text that is equal for two nodes exactly when they mean the same: spelling, qualifiers, aliases and parentheses
 * aside. Sources inside the node count by their order, and those outside by identity or `label`.
 */
export function canonical(facts: Facts, node: tree.Node, label?: SourceLabel): string {
  const inner = new Map<Source, number>();
  const sourceKey = (source: Source) => {
    if (!contains(node, source.node)) return label?.(source) ?? `@${source.node.start}`;
    if (!inner.has(source)) inner.set(source, inner.size);
    return `#${inner.get(source)}`;
  };
  const columnKey = ({ source, name }: SourceColumn) => `${sourceKey(source)}.${name.toLowerCase()}`;

  function spell(value: unknown): string {
    if (typeof value !== 'object' || value === null) return JSON.stringify(value) ?? '';
    if (Array.isArray(value)) return `[${value.map(spell).join()}]`;
    if (!('kind' in value)) return 'key' in value ? String(value.key) : fields(value);
    const each = value as tree.Node;
    const column = facts.columnOf(each);
    if (column) return columnKey(column);
    const computed = facts.bindingOf(each)?.output?.expression;
    if (computed) return spell(computed);
    // Each unnamed placeholder has a value of its own.
    if (each.kind === 'placeholder' && /^(\?|%[sd])$/.test(each.text)) return `?${each.start}`;
    if (each.kind === 'join') return `${fields(each)}${each.style === 'natural' ? 'natural' : ''}`;
    if (each.kind === 'derived') return `${sourceKey(facts.sourceOf(each))}${fields(each)}`;
    if (each.kind === 'star') return each.table ? starKey(each) : '*';
    if (each.kind !== 'table') return fields(each);
    const source = facts.sourceOf(each);
    const stored = source.table ?? source.view;
    const what = source.common
      ? spell(source.common.name) + source.common.start
      : stored
        ? `${stored.schema}.${stored.name}`
        : fields(each);
    return `${sourceKey(source)}=${what}${spell(each.partitions)}`;
  }

  function starKey(star: tree.Star): string {
    const outputs = facts.outputsOf(facts.blockOf(star) as tree.Select).filter(({ item }) => item === star);
    return outputs.map(({ column }) => columnKey(column!)).join();
  }

  function fields(value: object): string {
    const kept = Object.entries(value).filter(([name, field]) => !SPELLING.has(name) && field !== undefined);
    return `(${kept
      .map(([name, field]) => `${name}:${spell(field)}`)
      .sort()
      .join()})`;
  }

  return spell(node);
}

export function same(facts: Facts, one: tree.Node, other: tree.Node, label?: SourceLabel): boolean {
  return one === other || canonical(facts, one, label) === canonical(facts, other, label);
}
