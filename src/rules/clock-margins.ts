import type { Facts } from '../facts/facts.js';
import { picksRows, sidesOf } from '../facts/shape.js';
import type { SourceColumn } from '../facts/sources.js';
import { typeOf } from '../facts/types.js';
import type { TextEdit } from '../sql/edits.js';
import type { Expression } from '../sql/tree.js';
import { findAll } from '../sql/walk.js';
import { replace } from './edit.js';
import { acrossClockChanges } from './predicates/ranges/condition.js';
import { offsetOf } from './predicates/ranges/epoch.js';
import { isSeekable, testsOf, type Test } from './predicates/tests.js';
import { allOf } from './text.js';

// A TIMESTAMP is compared by the clock and indexed in UTC, so in the hour that the clocks repeat an index misses rows
// that a comparison passes. IS TRUE keeps a comparison from the index.

const hidden = (facts: Facts, node: Expression) => `(${facts.text(node)}) IS TRUE`;
const mayUseIndex = (facts: Facts, node: Expression) =>
  picksRows(facts, node) && facts.placeOf(node) !== 'having';
const boundsOf = (facts: Facts, { values }: Test) => values.map((value) => facts.text(value)).join();

function isSought(facts: Facts, { node, subject }: Test): boolean {
  const column = facts.columnOf(subject);
  return !!column && isSeekable(facts, column) && mayUseIndex(facts, node);
}

/** Where a rewrite brings one of the statement's bounds to an index, the index is given a wider range instead. */
function widenedBounds(original: Facts, result: Facts): TextEdit[] {
  return result.nodes.flatMap(testsOf).flatMap((test) => {
    const wider = acrossClockChanges(result, test);
    if (!wider || !isSought(result, test)) return [];
    const before = original.nodes
      .flatMap(testsOf)
      .filter((each) => boundsOf(original, each) === boundsOf(result, test));
    if (before.length === 0 || before.some((each) => isSought(original, each))) return [];
    return replace(result, test.node, allOf(result, [wider, hidden(result, test.node)]));
  });
}

/** A computed value, such as MAX(), has passed through the clock and so is always of the first of the two hours. */
function isComputed({ source, position }: SourceColumn): boolean {
  if (!source.body) return false;
  const behind = source.body.facts.outputsOf(source.body.query)[position]?.column;
  return !behind || (behind.source !== source && isComputed(behind));
}

/** The equalities of a TIMESTAMP column with another TIMESTAMP, and what that other one is. */
function equalTimestamps(facts: Facts) {
  const isStamp = (node: Expression) => !!facts.columnOf(node) && typeOf(facts, node).family === 'timestamp';
  return facts.all('comparison').flatMap((node) =>
    sidesOf(node).flatMap(({ subject, operator, other }) => {
      if (!/^(=|<=>)$/.test(operator) || !isStamp(subject) || !mayUseIndex(facts, node)) return [];
      if (!findAll(other, 'column').some(isStamp)) return [];
      const column = facts.columnOf(other);
      const kind =
        other.kind === 'subquery' ? other.kind : column && !isComputed(column) ? 'stored' : 'computed';
      return { node, other: kind };
    }),
  );
}

/** A row that is looked up by the MAX() of its own TIMESTAMP is not found in the second hour. */
function hiddenLookups(original: Facts, result: Facts): TextEdit[] {
  const found = equalTimestamps(result);
  const before = new Set(found.length > 0 ? equalTimestamps(original).map(({ other }) => other) : []);
  const isNew = (other: string) =>
    !before.has(other) && (other === 'computed' || (other === 'stored' && before.has('subquery')));
  const nodes = new Set(found.filter(({ other }) => isNew(other)).map(({ node }) => node));
  return [...nodes].map((node) => replace(result, node, hidden(result, node)));
}

/** The edits that keep a rewrite's new uses of an index on a TIMESTAMP from losing rows. */
export const clockMargins = (original: Facts, result: Facts): TextEdit[] =>
  offsetOf(result.context.timeZone) === undefined
    ? [...widenedBounds(original, result), ...hiddenLookups(original, result)]
    : [];
