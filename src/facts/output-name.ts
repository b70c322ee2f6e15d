import type { SelectItem } from '../sql/tree.js';

const LONGEST_NAME = 255;

/**
 * What the server calls a select item. For a client that asks for IGNORE_SPACE, MySQL adds the spaces after an
 * expression that ends in a word; the text cannot tell which client will send it.
 */
export function outputName(item: SelectItem, text: string): string {
  return (item.alias?.text ?? defaultName(item, text)).trimStart().slice(0, LONGEST_NAME);
}

function defaultName({ expression }: SelectItem, text: string): string {
  const value = expression.kind === 'unary' && expression.operator === '+' ? expression.operand : expression;
  if (value.kind === 'column') return value.name.text;
  if (value.kind === 'literal') {
    if (value.type === 'null') return 'NULL';
    const isNumber = ['integer', 'decimal', 'float'].includes(value.type) && !value.value.startsWith('-');
    if (value.type === 'string' || isNumber) return value.value;
  }
  return text.slice(expression.start, expression.end);
}
