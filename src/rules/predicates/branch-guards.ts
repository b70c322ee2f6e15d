import { isConstant } from '../../facts/deterministic.js';
import { survivesStorage } from '../../facts/equal-values.js';
import type { Facts } from '../../facts/facts.js';
import { fits, hasDate, isExact, isNumeric, sameType, typeOf } from '../../facts/types.js';
import type { Expression } from '../../sql/tree.js';
import { descendants, isQuery } from '../../sql/walk.js';
import type { Branch } from './branches.js';
import { stringOf } from './ranges/periods.js';
import { parseTime } from './ranges/value.js';
import type { Test } from './tests.js';
import { likeMayMissRows } from './text/starts-with.js';

const isNull = (node: Expression) => node.kind === 'literal' && node.type === 'null';

/** A test of a conditional expression. */
export interface BranchedTest extends Omit<Test, 'operator'> {
  readonly operator: Test['operator'] | 'LIKE' | 'TRUE';
  readonly branches: readonly Branch[];
}

/** Whether a result meets the test on its own just as it does once it has the type of the whole expression. */
export function comparesAlike(facts: Facts, found: BranchedTest, result: Expression): boolean {
  const { subject, operator, values, branches } = found;
  const own = typeOf(facts, result);
  const results = branches.map((branch) => branch.result);
  const types = results
    .filter((each) => each.kind !== 'placeholder' && !isNull(each))
    .map((each) => typeOf(facts, each));
  if (operator === 'TRUE' || isNumeric(own)) {
    // Among numbers, a quoted one makes the whole expression text, and an approximate one makes it approximate.
    const whole = operator !== 'LIKE' && types.every(isNumeric);
    // MariaDB rounds a quotient to its own scale before it compares it, and a branch to that of the whole.
    if (facts.context.target.engine.name !== 'mysql' && !survivesStorage(result)) return false;
    return whole && (result.kind === 'literal' || own.family === 'float' || types.every(isExact));
  }
  if (operator === 'LIKE' && likeMayMissRows(facts, result, values[0]!)) return false;
  if (result.kind === 'literal') {
    // On its own, a text would take the collation of the column that it is compared with.
    const whole = typeOf(facts, subject);
    const keepsCollation = (value: Expression) =>
      isConstant(facts, value) ||
      typeOf(facts, value).family !== 'text' ||
      sameType(typeOf(facts, value), whole);
    return (
      whole.family !== 'text' ||
      !results.some((each) => !isConstant(facts, each)) ||
      values.every(keepsCollation)
    );
  }
  if (sameType(own, typeOf(facts, subject)))
    return !hasDate(own) || values.every((value) => fits(facts, value, own));
  const suits = (each: Expression) => each === result || isNull(each) || fits(facts, each, own);
  if (own.family === 'enum')
    return (
      operator === 'IN' &&
      [...results, ...values].every((each) => each === result || stringOf(each) !== undefined)
    );
  if (result.kind === 'placeholder') return true;
  if (!results.every(suits) || !values.every(suits)) return false;
  if (!hasDate(own)) return own.family === 'text';
  // Among dates, a quoted one makes it text too, which sorts as time only beside text of the same shape.
  const length = own.family === 'date' ? 10 : own.scale ? undefined : 19;
  const asText = (value: Expression, position: number) =>
    (stringOf(value)?.length === length && !!parseTime(stringOf(value)!)) ||
    (stringOf(value)?.length === 10 &&
      (operator === '>=' || operator === '<' || (operator === 'BETWEEN' && position === 0)));
  const isNullIf = subject.kind === 'call' && subject.name === 'NULLIF';
  const allDates = !isNullIf && results.every((each) => hasDate(typeOf(facts, each)));
  return (
    operator !== 'LIKE' &&
    (allDates || values.every((value) => hasDate(typeOf(facts, value))) || values.every(asText))
  );
}

/** CASE compares its operand with all its values in one collation. */
export function choosesAlike(facts: Facts, node: Expression): boolean {
  if (node.kind !== 'case' || !node.operand) return true;
  const type = typeOf(facts, node.operand);
  return node.branches.every(
    ({ when }) => when.kind === 'literal' || fits(facts, when, type) || isConstant(facts, node.operand!),
  );
}

/** Whether working a value out can be an error: by going below an unsigned zero, or in a write by any warning. */
export function mayFail(facts: Facts, value: Expression): boolean {
  const isWrite = !isQuery(facts.statement.root);
  return descendants(value).some(
    (node) =>
      (node.kind === 'binary' && node.operator === '-' && typeOf(facts, node).unsigned) ||
      (isWrite && (node.kind === 'cast' || (node.kind === 'binary' && /^(\/|%|DIV)$/.test(node.operator)))),
  );
}
