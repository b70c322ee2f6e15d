import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { filtersOf, hasSubquery } from '../../facts/shape.js';
import type { Source } from '../../facts/sources.js';
import { hasDate, isNumeric, typeOf } from '../../facts/types.js';
import type { TextEdit } from '../../sql/edits.js';
import type { Expression } from '../../sql/tree.js';
import { addHint } from '../edit.js';
import { defineRule } from '../rule.js';
import { sourceSql } from '../text.js';
import { branchesOf } from './branches.js';
import { conditionOf } from './ranges/condition.js';
import { numberStep } from './ranges/number-steps.js';
import { stringOf } from './ranges/periods.js';
import { rangesOf } from './ranges/range.js';
import { timeStep } from './ranges/time-steps.js';
import { parseTime, valueOf } from './ranges/value.js';
import {
  exposing,
  filterTests,
  gainOfExposing,
  isSeekable,
  testsOf,
  type Exposed,
  type Test,
} from './tests.js';

const MOST_RANGES = 200;

function isolated(facts: Facts, { node, subject, operator, values }: Test, source: Source) {
  const varies = (each: Expression) => facts.columnsIn(each).some((column) => column.source === source);
  const stepAt = (each: Expression) => timeStep(facts, each, varies) ?? numberStep(facts, each, varies);
  let step = stepAt(subject);
  if (!step || values.length > MOST_RANGES || values.some(varies)) return undefined;
  let inner = subject;
  let ranges = rangesOf(
    operator,
    values.map((value) => valueOf(facts, value)),
  );
  for (; step && ranges.length <= MOST_RANGES; step = stepAt(inner)) {
    ranges = ranges.flatMap(step.invert);
    inner = step.inner;
  }
  const column = facts.columnOf(inner);
  const condition = (column ?? branchesOf(facts, inner)) && conditionOf(facts, inner, ranges);
  return condition && { node, inner, column, ...condition };
}

/** BETWEEN compares in one type for all three values, so beside a number a quoted bound is read as a double. */
function mixesBounds(facts: Facts, { subject, operator, values }: Test): boolean {
  if (operator !== 'BETWEEN' || hasDate(typeOf(facts, subject))) return false;
  return values.some((bound, at) => {
    const [text, other] = [stringOf(bound), typeOf(facts, values[1 - at]!)];
    if (text === undefined) return false;
    return isNumeric(other) ? !/^-?\d{1,15}$/.test(text) : hasDate(other) && !parseTime(text);
  });
}

function* hiddenColumns(facts: Facts) {
  for (const test of filterTests(facts)) {
    if (test.subject.kind === 'column' || test.subject.kind === 'literal' || mixesBounds(facts, test))
      continue;
    for (const source of facts.sourcesUsedBy(test.subject)) {
      const found = source.block === facts.blockOf(test.node) && isolated(facts, test, source);
      if (found) yield found;
    }
  }
}

/** Whether a join can already look the column up, or nothing suggests that it would come from the other side. */
function isServedAlready(facts: Facts, { node, column }: Exposed): boolean {
  const others = facts.sourcesUsedBy(node).filter((source) => source !== column?.source);
  const block = facts.blockOf(node)!;
  if (!column || others.length === 0) return false;
  const parent = facts.parentOf(node);
  const beside = [...filtersOf(facts, block), ...(parent?.kind === 'and' ? parent.terms : [])];
  const reads = (each: Expression) => facts.sourcesUsedBy(each).some((source) => others.includes(source));
  if (
    beside
      .flatMap(testsOf)
      .some(({ subject, values }) => facts.columnOf(subject) === column && values.some(reads))
  )
    return true;
  const looksUpOther = testsOf(node).some(({ subject, operator }) => {
    const bare = facts.columnOf(subject);
    return (
      operator === 'IN' &&
      bare?.source.table &&
      bare.source.node.start > column.source.node.start &&
      isSeekable(facts, bare)
    );
  });
  return looksUpOther && !beside.some((term) => facts.sourcesUsedBy(term).length === 1 && reads(term));
}

/** The server gives no credit for a range whose bounds come from another table, so it must be told to read that one first. */
function readingLast(facts: Facts, { node, column, sql }: Exposed): TextEdit[] {
  const block = facts.blockOf(node)!;
  const first = facts
    .sourcesUsedBy(node)
    .filter((source) => source !== column?.source && source.block === block);
  const { engine, features } = facts.context.target;
  const takesHint = engine.name === 'mysql' && features.windows && !block.hint;
  if (
    !column ||
    !takesHint ||
    first.length === 0 ||
    !/[<>]/.test(sql) ||
    column.source.nullExtended ||
    !isSeekable(facts, column)
  )
    return [];
  return [
    addHint(
      facts,
      block,
      `JOIN_ORDER(${[...first, column.source].map((source) => sourceSql(facts, source)).join(', ')})`,
    ),
  ];
}

/**
 * A function that never turns back takes a range of its input to a range of its result, so the test can be moved
 * to the input, one function at a time. Where the way back is not exact, as `c + INTERVAL 1 MONTH` gives 28 February
 * for four days of January, the range is made wider and the original test stays beside it.
 */
export const isolateColumn = defineRule({
  id: 'isolate-column',
  summary: {
    en: 'Move date functions and arithmetic off the column, so that its index can be used',
    zh: '把日期函数和算术运算从列上移走，使其索引可用',
  },
  trigger: 'has_function || has_arithmetic',
  example: {
    before: "SELECT id FROM orders WHERE DATE(created_at) = '2024-06-15'",
    after: "SELECT id FROM orders WHERE created_at >= '2024-06-15' AND created_at < '2024-06-16'",
  },
  match: hiddenColumns,
  guards: {
    termIsDeterministic: ({ node }, facts) => isDeterministic(facts, node),
    datesAreValid: ({ inner }, facts) => !facts.mode.allowInvalidDates || !hasDate(typeOf(facts, inner)),
  },
  gain(match, facts) {
    if (isServedAlready(facts, match)) return undefined;
    const gain = gainOfExposing(match, facts);
    return gain === 'sure' && hasSubquery(match.node) ? 'possible' : gain;
  },
  edits: (match, facts) => [...readingLast(facts, match), ...exposing(match, facts)],
});
