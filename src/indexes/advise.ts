import type { Index, Table } from '../catalog/catalog.js';
import type { IndexDefinition } from '../engines/engine.js';
import { primaryOf } from '../facts/cost/access.js';
import { Estimator } from '../facts/cost/estimate.js';
import { rowsOf } from '../facts/cost/selectivity.js';
import type { Facts } from '../facts/facts.js';
import type { Source } from '../facts/sources.js';
import type { Localized } from '../support/language.js';
import { asIndex, defineIndex, estimatedSize, madeRedundant, repeatedIndex, serves } from './definition.js';
import { keyColumnsOf, shapesFor, type Part, type Role } from './shapes.js';

export interface IndexAdvice {
  readonly table: Table;
  readonly index: IndexDefinition;
  /** What in the statement it serves. */
  readonly reason: Localized;
  /** Only worth trying where it can be measured. The others are the set to give unmeasured. */
  readonly alternative: boolean;
  readonly sizeBytes?: number;
  readonly makesRedundant: readonly string[];
}

interface Option {
  readonly table: Table;
  readonly definition: IndexDefinition;
  readonly index: Index;
  readonly parts: readonly Part[];
}

/** An index must take this share off the estimate. */
const LEAST_GAIN = 0.2;
/** What each more column must take off it. */
const COLUMN_PENALTY = 0.025;
const SMALLEST_TABLE = 300;
const MOST_CHOSEN = 4;
const MOST_ALTERNATIVES = 5;
/** Estimates times tables: a bound on the advisor's own work. */
const MOST_WORK = 2500;

/** The few indexes that cut the statement's estimated cost the most, best first, then others that might. */
export function adviseIndexes(facts: Facts): IndexAdvice[] {
  const options = optionsFor(facts);
  if (options.length === 0) return [];
  const estimator = new Estimator();
  let work = 0;
  const costWith = (set: readonly Option[]) => {
    work += facts.sources.length;
    return estimator.statement(facts, set) * penaltyOf(set);
  };
  const ranked = (base: readonly Option[], among: readonly Option[]) =>
    among
      .filter((option) => !base.includes(option))
      .flatMap((option) => (work > MOST_WORK ? [] : { option, cost: costWith([...base, option]) }))
      .sort((one, other) => one.cost - other.cost);

  const alone = ranked([], options);
  let chosen = alone.slice(0, 1).map(({ option }) => option);
  // Two indexes may pay only together, as a filter and the join after it do. So take the best of each table, and prune.
  const tables = [...new Set(alone.map(({ option }) => option.table))];
  const leaders = bestOfEachStart(alone);
  if (tables.length > 1) {
    const together = tables.flatMap((table) => {
      const others = leaders.filter((option) => option.table !== table);
      return ranked(
        others,
        options.filter((option) => option.table === table),
      ).slice(0, 1);
    });
    const set = pruned(
      together.map(({ option }) => option),
      costWith,
    );
    if (costWith(set) < costWith(chosen) * (1 - LEAST_GAIN) ** Math.max(set.length - 1, 0)) chosen = set;
  }
  while (chosen.length < MOST_CHOSEN) {
    const [best] = ranked(chosen, options);
    if (!best || best.cost > costWith(chosen) * (1 - LEAST_GAIN)) break;
    chosen.push(best.option);
  }
  chosen = pruned(chosen, costWith).slice(0, MOST_CHOSEN);

  // The server may join in another order than the estimate does, so a join key is worth a trial even with no expected gain.
  const bare = estimator.statement(facts);
  const gains = (option: Option) => estimator.statement(facts, [option]) < bare * 0.95;
  const isClustered = ({ table, parts }: Option) =>
    primaryOf(table)?.parts[0]?.column === parts[0]!.column.name;
  const alternatives = leaders
    .filter(
      (option) =>
        !chosen.some(
          (other) => other.table === option.table && serves(option.table, other.index, option.index),
        ),
    )
    .filter(
      (option) =>
        gains(option) ||
        (!isClustered(option) && option.parts[0]!.role !== 'order' && option.parts.length > 1),
    )
    .sort(
      (one, other) =>
        Number(gains(other)) - Number(gains(one)) ||
        (gains(one) ? 0 : rowsOf(other.table) - rowsOf(one.table)),
    )
    .slice(0, MOST_ALTERNATIVES);
  return [...chosen, ...alternatives].map((option) => adviceOf(option, !chosen.includes(option)));
}

/** For each table and first column, the option that costs least, or the widest of those that tie. */
function bestOfEachStart(ranking: readonly { option: Option; cost: number }[]): Option[] {
  const best = new Map<string, { option: Option; unpenalized: number }>();
  for (const { option, cost } of ranking) {
    const start = `${option.table.schema}.${option.table.name}.${option.parts[0]!.column.name}`;
    const unpenalized = (cost / penaltyOf([option])) * (1 - option.parts.length / 10_000);
    if (unpenalized < (best.get(start)?.unpenalized ?? Infinity)) best.set(start, { option, unpenalized });
  }
  return [...best.values()].map(({ option }) => option);
}

const penaltyOf = (set: readonly Option[]) =>
  set.reduce((product, { parts }) => product * (1 + COLUMN_PENALTY * parts.length), 1);

/** Drops, weakest first, each index that the others make worth less than its due. */
function pruned(set: readonly Option[], costWith: (set: readonly Option[]) => number): Option[] {
  const without = set.map((option) => set.filter((other) => other !== option));
  const [weakest] = without
    .map((rest) => ({ rest, cost: costWith(rest) }))
    .sort((one, other) => one.cost - other.cost);
  return weakest && costWith(set) > weakest.cost * (1 - LEAST_GAIN / 2)
    ? pruned(weakest.rest, costWith)
    : [...set];
}

const coveredIn = (parts?: readonly Part[]) =>
  parts?.filter(({ role }) => role === 'cover').length ?? Infinity;

function optionsFor(facts: Facts): Option[] {
  const byName = new Map<string, Option>();
  const add = (owner: Facts, source: Source) => {
    const { table, view, body, block } = source;
    if (view) body?.facts.sources.forEach((inner) => add(body.facts, inner));
    if (!table || block.kind === 'insert' || rowsOf(table) < SMALLEST_TABLE) return;
    for (const parts of shapesFor(owner, source)) {
      const definition = defineIndex(table, keyColumnsOf(parts));
      const key = `${table.schema}.${definition.name}`;
      // The same columns can be reached as a range and as cover. The range explains them better.
      if (coveredIn(parts) < coveredIn(byName.get(key)?.parts) && !repeatedIndex(table, definition))
        byName.set(key, { table, definition, parts, index: asIndex(definition) });
    }
  };
  for (const source of facts.sources) add(facts, source);
  return [...byName.values()];
}

const PURPOSES: Record<Role, Localized> = {
  join: { en: 'looks up', zh: '按连接键查找' },
  filter: { en: 'filters on', zh: '等值过滤' },
  range: { en: 'reads a range of', zh: '范围读取' },
  order: { en: 'gives the order of', zh: '提供顺序' },
  cover: { en: 'covers', zh: '覆盖' },
};

function adviceOf({ table, definition, parts }: Option, alternative: boolean): IndexAdvice {
  const roles = [...new Set(parts.map(({ role }) => role))];
  const phrases = (language: keyof Localized) =>
    roles.map(
      (role) =>
        `${PURPOSES[role][language]} ${parts.flatMap((part) => (part.role === role ? part.column.name : [])).join(', ')}`,
    );
  return {
    table,
    index: definition,
    reason: {
      en: `${table.name}: ${phrases('en').join('; ')}.`,
      zh: `${table.name}：${phrases('zh').join('；')}。`,
    },
    alternative,
    sizeBytes: estimatedSize(table, definition),
    makesRedundant: madeRedundant(table, definition),
  };
}
