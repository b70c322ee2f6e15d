import type { Facts } from '../../facts/facts.js';
import { isFilter, sidesOf } from '../../facts/shape.js';
import { typeOf } from '../../facts/types.js';
import { quoteString } from '../../sql/quote.js';
import type { Call, Expression } from '../../sql/tree.js';
import { defineRule } from '../rule.js';
import { integerOf, stringOf } from './ranges/periods.js';
import { exposing, gainOfExposing, inSql } from './tests.js';

/** The term that is true exactly when a call gives a position above 0. */
function foundTerm(facts: Facts, call: Call): Expression | undefined {
  if (isFilter(facts, call)) return call;
  const parent = facts.parentOf(call)!;
  const side = sidesOf(parent).find(({ subject }) => subject === call);
  const isFound = side && ['> 0', '<> 0', '>= 1'].includes(`${side.operator} ${integerOf(side.other)}`);
  return isFound && isFilter(facts, parent as Expression) ? (parent as Expression) : undefined;
}

function* searchedLists(facts: Facts) {
  for (const call of facts.all('call')) {
    const [inner, ...rest] = call.args;
    const column = inner && /^(FIND_IN_SET|FIELD)$/.test(call.name) && facts.columnOf(inner);
    const node = column && foundTerm(facts, call);
    if (!node) continue;
    const { family, zerofill } = typeOf(facts, inner);
    const isInteger = family === 'integer' && !zerofill;
    const literal = (each: Expression) =>
      isInteger ? (integerOf(each) === undefined ? undefined : facts.text(each)) : stringOf(each);
    const members = call.name === 'FIELD' ? rest.map(literal) : (stringOf(rest[0])?.split(',') ?? []);
    if (members.length === 0 || !members.every((member) => member !== undefined)) continue;
    const isPlain = isInteger
      ? members.every((member) => /^(0|-?[1-9]\d{0,14})$/.test(member))
      : family === 'text';
    const values = isInteger ? members : members.map((member) => quoteString(member, facts.mode));
    if (isPlain) yield { node, column, sql: inSql(facts.text(inner), values), exact: isInteger };
  }
}

/** A value has a position in a fixed list only if it is IN the list. For text, padding may let IN find more. */
export const setToInList = defineRule({
  id: 'set-to-in-list',
  summary: {
    en: 'Look up the members of a fixed list, instead of searching the list for every row',
    zh: '直接查找固定列表中的成员，而不是为每一行搜索该列表',
  },
  trigger: 'has_function',
  example: {
    before: "SELECT id FROM orders WHERE FIND_IN_SET(customer_id, '3,5,8')",
    after: 'SELECT id FROM orders WHERE customer_id IN (3, 5, 8)',
  },
  match: searchedLists,
  guards: {},
  gain: gainOfExposing,
  edits: exposing,
});
