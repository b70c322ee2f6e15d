import type { Expression } from '../../src/sql/tree.js';

/** An expression with every operator in parentheses, so that a server must group it as the tree does. */
export function grouped(node: Expression, text: string): string {
  const of = (each: Expression) => grouped(each, text);
  const not = 'negated' in node && node.negated ? 'NOT ' : '';
  switch (node.kind) {
    case 'and':
    case 'or':
      return `(${node.terms.map(of).join(` ${node.kind.toUpperCase()} `)})`;
    case 'not':
      return `(NOT ${of(node.operand)})`;
    case 'unary':
      return `(${node.operator} ${of(node.operand)})`;
    case 'binary':
    case 'comparison':
      return `(${of(node.left)} ${node.operator} ${of(node.right)})`;
    case 'is':
      return `(${of(node.operand)} IS ${not}${node.test})`;
    case 'between':
      return `(${of(node.operand)} ${not}BETWEEN ${of(node.low)} AND ${of(node.high)})`;
    case 'inList':
      return `(${of(node.operand)} ${not}IN (${node.items.map(of).join(', ')}))`;
    case 'like':
      return `(${of(node.operand)} ${not}${node.operator} ${of(node.pattern)})`;
    case 'column':
      return node.name.text;
    default:
      return text.slice(node.start, node.end);
  }
}
