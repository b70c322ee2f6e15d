import type { Catalog } from '../catalog/catalog.js';
import { estimateCost } from '../facts/cost/estimate.js';
import { analyse, type Context, type Facts } from '../facts/facts.js';
import { SqlError } from '../sql/sql-error.js';
import { adviseIndexes, type IndexAdvice } from './advise.js';
import { asIndex } from './definition.js';

/** Another statement's index must bring this share of what the statement's own would save. */
const LEAST_KEPT = 0.9;
/** And may cost the statement this many times more, which is about what reading the rows behind an index does. */
const MOST_LOSS = 6;
const MOST_NEIGHBOURS = 10;

/**
 * Advice for one of several statements. Where the index that a neighbour needs serves this one nearly as well, it
 * takes the place of this one's own, which stays as an alternative to measure. Of two that could each replace the
 * other, both statements pick the one that costs them less together.
 */
export function adviseSharedIndexes(facts: Facts, statements: readonly string[]): IndexAdvice[] {
  let advice = adviseIndexes(facts);
  for (const { neighbour, theirs } of neighboursOf(facts, advice, statements)) {
    for (const other of chosenOf(theirs)) {
      const own = chosenOf(advice).find(
        (each) =>
          each.table === other.table &&
          each.index.name !== other.index.name &&
          each.index.columns.some(({ name }) => name === other.index.columns[0]!.name) &&
          standsIn(facts, advice, each, other),
      );
      if (!own || (own.table.statistics && !outranks(other, own))) continue;
      const together = (index: IndexAdvice) =>
        costWith(facts, advice, own, index) + costWith(neighbour, theirs, other, index);
      const order = together(own) - together(other) || own.index.name.localeCompare(other.index.name, 'en');
      if (order < 0 && standsIn(neighbour, theirs, other, own)) continue;
      const rest = advice.filter((each) => each !== own && each.index.name !== other.index.name);
      advice = [sharedFrom(other), ...rest, { ...own, alternative: true }];
    }
  }
  return advice;
}

/** On a server each statement has a sample of its own, so two could each prefer the other's index. A fixed order prevents that. */
const outranks = ({ index: one }: IndexAdvice, { index: other }: IndexAdvice) =>
  (one.columns.length - other.columns.length || other.name.localeCompare(one.name, 'en')) > 0;

const chosenOf = (advice: readonly IndexAdvice[]) => advice.filter(({ alternative }) => !alternative);

interface Advised {
  readonly neighbour: Facts;
  readonly theirs: readonly IndexAdvice[];
}

/** Statements that share a catalog are each other's neighbours, again and again. */
const ADVISED = new WeakMap<Catalog, Map<string, Advised[]>>();

function neighboursOf(
  facts: Facts,
  advice: readonly IndexAdvice[],
  statements: readonly string[],
): Advised[] {
  const { context } = facts;
  const known = ADVISED.get(context.catalog) ?? new Map<string, Advised[]>();
  ADVISED.set(context.catalog, known);
  const wanted = chosenOf(advice).map(({ table, index }) =>
    [table.name, index.columns[0]!.name].map((name) => name.toLowerCase()),
  );
  const mentions = (text: string) => wanted.some((names) => names.every((name) => text.includes(name)));
  return statements
    .filter((sql) => sql !== facts.statement.text && mentions(sql.toLowerCase()))
    .slice(0, MOST_NEIGHBOURS)
    .flatMap((sql) => known.get(sql) ?? known.set(sql, advised(sql, context)).get(sql)!);
}

function advised(sql: string, context: Context): Advised[] {
  try {
    const neighbour = analyse(sql, context);
    return neighbour.problems.length === 0 ? [{ neighbour, theirs: adviseIndexes(neighbour) }] : [];
  } catch (error) {
    if (error instanceof SqlError) return [];
    throw error;
  }
}

/** The statement's cost with `instead`, or nothing, in the place of one advised index. */
function costWith(
  facts: Facts,
  advice: readonly IndexAdvice[],
  replaced: IndexAdvice,
  instead?: IndexAdvice,
): number {
  const set = chosenOf(advice).flatMap((each) => (each === replaced ? (instead ?? []) : each));
  return estimateCost(
    facts,
    set.map(({ table, index }) => ({ table, index: asIndex(index) })),
  );
}

function standsIn(
  facts: Facts,
  advice: readonly IndexAdvice[],
  own: IndexAdvice,
  other: IndexAdvice,
): boolean {
  const bare = costWith(facts, advice, own);
  const [best, shared] = [costWith(facts, advice, own, own), costWith(facts, advice, own, other)];
  return bare - shared > LEAST_KEPT * (bare - best) && shared <= MOST_LOSS * best;
}

function sharedFrom(other: IndexAdvice): IndexAdvice {
  const { name } = other.table;
  const reason = {
    en: `${name}: another statement needs this index, and it serves this one too.`,
    zh: `${name}：另一条语句需要该索引，它同样适用于本语句。`,
  };
  return { ...other, reason };
}
