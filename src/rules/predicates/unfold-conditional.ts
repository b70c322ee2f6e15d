import { isConstant, isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { aggregatesOf, hasSubquery, isFilter, picksRows } from '../../facts/shape.js';
import { hasDate, isExact, typeOf } from '../../facts/types.js';
import type { Expression } from '../../sql/tree.js';
import { replace } from '../edit.js';
import { defineRule } from '../rule.js';
import { allOf, anyOf, edited } from '../text.js';
import { choosesAlike, comparesAlike, mayFail, type BranchedTest } from './branch-guards.js';
import { branchesOf } from './branches.js';
import { acrossClockChanges } from './ranges/condition.js';
import { integerOf, stringOf } from './ranges/periods.js';
import { valueOf } from './ranges/value.js';
import { filterTests, isSeekable } from './tests.js';

const MOST_BRANCHES = 8;

function* testedConditionals(facts: Facts): Iterable<BranchedTest> {
  const likes = facts
    .all('like')
    .filter((node) => !node.negated && node.operator === 'LIKE' && isFilter(facts, node));
  const bare = [...facts.all('case'), ...facts.all('call')].filter((node) => isFilter(facts, node));
  const nonZero = facts
    .all('comparison')
    .filter(({ operator, right }) => operator === '<>' && integerOf(right) === 0);
  for (const test of [
    ...filterTests(facts),
    ...nonZero.map((node) => ({ node, subject: node.left, operator: 'TRUE', values: [] }) as const),
    ...likes.map(
      (node) => ({ node, subject: node.operand, operator: 'LIKE', values: [node.pattern] }) as const,
    ),
    ...bare.map((node) => ({ node, subject: node, operator: 'TRUE', values: [] }) as const),
  ]) {
    const branches = picksRows(facts, test.node) && branchesOf(facts, test.subject);
    if (branches && branches.length > 0 && branches.length <= MOST_BRANCHES) yield { ...test, branches };
  }
}

/** The sign of `one - other` for two literals. Texts that differ in any collation have no sign, and give NaN. */
function order(facts: Facts, one: Expression, other: Expression): number | undefined {
  const [first, second] = [stringOf(one), stringOf(other)];
  const [a, b] = [valueOf(facts, one), valueOf(facts, other)];
  if (first === undefined || second === undefined) return a.number && b.number && a.number.compare(b.number);
  if (first === second) return 0;
  if (a.time !== undefined && b.time !== undefined && a.time !== b.time) return Math.sign(a.time - b.time);
  const [left, right] = [first, second].map((text) => text.toLowerCase().replace(/[^a-z\d]/g, ''));
  return /^[ -~]*$/.test(first + second) && left !== right ? NaN : undefined;
}

/** Whether a literal result passes the test, when that can be told here. */
function outcome(facts: Facts, { operator, values }: BranchedTest, result: Expression): boolean | undefined {
  if (result.kind !== 'literal' || operator === 'LIKE') return undefined;
  if (result.type === 'null') return false;
  if (operator === 'TRUE')
    return /^(integer|boolean)$/.test(result.type) ? Number(result.value) !== 0 : undefined;
  const signs = values.map((value) => order(facts, result, value));
  if (signs.includes(undefined)) return undefined;
  if (operator === 'IN') return signs.includes(0);
  const [sign, last] = signs as [number, number];
  if (signs.some(Number.isNaN)) return undefined;
  return { '<': sign < 0, '<=': sign <= 0, '>': sign > 0, '>=': sign >= 0, BETWEEN: sign >= 0 && last <= 0 }[
    operator
  ];
}

/** Below a bound, a bare TIMESTAMP finds the zero timestamp, which the whole may not, and may miss a repeated hour. */
function ofTimestamp(facts: Facts, found: BranchedTest, subject: Expression, alone: string, whole: string) {
  const { operator, values } = found;
  if (operator === 'LIKE' || operator === 'TRUE' || typeOf(facts, subject).family !== 'timestamp')
    return undefined;
  const wider = acrossClockChanges(facts, { subject, operator, values });
  const admitsZero = operator.startsWith('<') && !!facts.columnOf(subject);
  return wider || admitsZero ? allOf(facts, [wider ?? alone, whole]) : undefined;
}

/** One list of ANDed terms for each branch that can pass. */
function alternatives(facts: Facts, found: BranchedTest): string[][] {
  const { node, subject, branches } = found;
  return branches.flatMap(({ when, result, selfGuarding }, position) => {
    const known = outcome(facts, found, result);
    if (known === false) return [];
    const reached = branches.slice(0, position).map(({ unless }) => unless!);
    const alone =
      subject === node
        ? facts.text(result)
        : edited(facts, node, [replace(facts, subject, facts.text(result))]);
    // Two texts with no column among them would be compared in the connection's collation.
    const isLooseText = (each: Expression) =>
      isConstant(facts, each) && !hasDate(typeOf(facts, each)) && !isExact(typeOf(facts, each));
    const textual =
      found.values.length > 0 &&
      [result, ...found.values].every(isLooseText) &&
      !isExact(typeOf(facts, subject));
    const whole = `(${facts.text(node)}) IS TRUE`;
    const test = known ? [] : [textual ? whole : (ofTimestamp(facts, found, result, alone, whole) ?? alone)];
    return [[...reached, ...(when && !selfGuarding ? [when] : []), ...test]];
  });
}

/**
 * In a filter, a test of COALESCE, IF or CASE is true when some branch is taken and its result passes. A default
 * that passes keeps its branch: `COALESCE(c, 0) < 5` is `c < 5 OR c IS NULL`.
 */
export const unfoldConditional = defineRule({
  id: 'unfold-conditional',
  summary: {
    en: 'Test the branches of COALESCE, IF or CASE one by one, so that their columns stand bare',
    zh: '逐个判断 COALESCE、IF 或 CASE 的分支，使其中的列不被包裹',
  },
  trigger: 'has_function || has_case',
  example: {
    before: 'SELECT id FROM events WHERE COALESCE(customer_id, 0) = 4711',
    after: 'SELECT id FROM events WHERE customer_id = 4711',
  },
  match: testedConditionals,
  guards: {
    termIsDeterministic: ({ node }, facts) => isDeterministic(facts, node),
    branchesCompareAsTheWhole: (found, facts) =>
      choosesAlike(facts, found.subject) &&
      found.branches.every(({ result }) => comparesAlike(facts, found, result)),
    // The server may test a branch's result before its condition.
    branchesCannotFail: ({ branches }, facts) => !branches.some(({ result }) => mayFail(facts, result)),
  },
  gain(found, facts) {
    const ways = alternatives(facts, found);
    if (ways.length === 0 || ways.some((terms) => terms.length === 0) || aggregatesOf(found.node).length > 0)
      return undefined;
    if (ways.length === 1 && ways[0]!.length === 1) return 'sure';
    // A bound that was kept from overflowing is best left as one value.
    if (found.branches.some(({ result }) => result.kind === 'literal' && result.type === 'timestamp'))
      return undefined;
    if (hasSubquery(found.node)) return ways.length === 1 ? 'possible' : undefined;
    const columns = [...new Set(facts.columnsIn(found.node))];
    return columns.length === 1 && isSeekable(facts, columns[0]!) ? 'sure' : 'possible';
  },
  edits(found, facts) {
    const ways = alternatives(facts, found).map((terms) => allOf(facts, terms));
    return [replace(facts, found.node, anyOf(facts, ways))];
  },
});
