import type { Facts } from '../../../facts/facts.js';
import { typeOf } from '../../../facts/types.js';
import { filterTests, picksRows } from '../tests.js';

/** The tests that compare a stored text column with integers, which turns each of its values into a number. */
export function* textsComparedAsNumbers(facts: Facts) {
  for (const { node, subject, operator, values } of filterTests(facts)) {
    const column = facts.columnOf(subject);
    const isNumber = values.every((value) => typeOf(facts, value).family === 'integer');
    if (operator === 'IN' && column?.stored?.type.family === 'text' && isNumber && picksRows(facts, node))
      yield { node, subject, column, values };
  }
}
