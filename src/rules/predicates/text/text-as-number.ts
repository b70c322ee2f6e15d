import type { Facts } from '../../../facts/facts.js';
import { picksRows } from '../../../facts/shape.js';
import { typeOf } from '../../../facts/types.js';
import type { Expression } from '../../../sql/tree.js';
import { integerOf } from '../ranges/periods.js';
import { filterTests } from '../tests.js';

/** What a cast to an integer, or `+ 0`, turns into a number. */
function convertedBy(node: Expression): Expression {
  if (node.kind === 'cast') return /^(UN)?SIGNED/.test(node.type) ? node.operand : node;
  return node.kind === 'binary' && ['+ 0', '* 1'].includes(`${node.operator} ${integerOf(node.right)}`)
    ? node.left
    : node;
}

/** The tests that compare a stored text column with integers, which turns each of its values into a number. */
export function* textsComparedAsNumbers(facts: Facts) {
  for (const { node, subject: written, operator, values } of filterTests(facts)) {
    const subject = convertedBy(written);
    const column = facts.columnOf(subject);
    const isNumber = values.every((value) => typeOf(facts, value).family === 'integer');
    if (operator === 'IN' && column?.stored?.type.family === 'text' && isNumber && picksRows(facts, node))
      yield { node, subject, column, values };
  }
}
