import type { Facts } from '../../../facts/facts.js';
import type { Column } from '../../../sql/tree.js';
import { Formula } from '../aim/formula.js';
import { isExact, type Dialect } from './row-source.js';
import { isStarred, namesIn } from './shadows.js';

/**
 * The uses of columns whose outcome a shadow may get wrong, such as the order of an ENUM that travels as text.
 * Empty when there are none.
 */
export function inexactUsesOf(facts: Facts, dialect: Dialect): string {
  const names = namesIn(facts);
  const uses = facts.sources.flatMap((source) =>
    source.columns.flatMap(({ name, stored }) =>
      stored?.invisible && names.has(name.toLowerCase()) && isStarred(facts, source) ? `${name} under *` : [],
    ),
  );
  if (facts.tables.some(({ columns }) => columns.some(({ type }) => !isExact(type, dialect)))) {
    for (const node of [
      ...facts.all('column'),
      ...facts.all('orderItem').map(({ expression }) => expression),
    ]) {
      const formula = new Formula(facts, 0);
      const stored = /^\(*c0\)*$/.test(formula.of(node)) ? formula.slots[0]!.stored : undefined;
      if (stored && !isExact(stored.type, dialect) && !onlyEquates(facts, node as Column))
        uses.push(`${stored.name} in ${facts.parentOf(node)?.kind}`);
    }
  }
  return [...new Set(uses)].sort().join();
}

function onlyEquates(facts: Facts, node: Column): boolean {
  const parent = facts.parentOf(node)!;
  const family = facts.columnOf(node)?.stored?.type.family;
  const alike = (other: { kind: string; type?: unknown }) =>
    other.kind === 'column' || (other.type === 'string') === (family !== 'bit' && family !== 'year');
  switch (parent.kind) {
    case 'comparison':
      return (
        family !== 'float' &&
        ['=', '<>', '<=>'].includes(parent.operator) &&
        alike(parent.left) &&
        alike(parent.right)
      );
    case 'inList':
      return family !== 'float' && parent.items.every(alike);
    case 'call':
      return (
        /^(COUNT|IFNULL|COALESCE|CONCAT|CONCAT_WS|LOWER|UPPER|FIND_IN_SET|FIELD)$/.test(parent.name) &&
        family !== 'bit'
      );
    default:
      return ['selectItem', 'select', 'is', 'like', 'inQuery', 'assignment', 'case', 'window'].includes(
        parent.kind,
      );
  }
}
