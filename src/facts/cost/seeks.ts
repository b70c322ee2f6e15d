import { sumBy } from 'es-toolkit';
import type * as tree from '../../sql/tree.js';
import { conjuncts, joinsOf } from '../../sql/walk.js';
import { computedColumnOf } from '../computed/column.js';
import { isConstant } from '../deterministic.js';
import { cached, type Facts } from '../facts.js';
import { rejectsNull } from '../nulls.js';
import { same } from '../same.js';
import { sidesOf } from '../shape.js';
import type { Source, SourceColumn } from '../sources.js';
import { columnType, isNumeric, typeOf } from '../types.js';
import { optionalSide } from '../visible.js';
import { boundedShare, distinctOf, selectivityOf } from './selectivity.js';

/** A condition that an index on `column` could serve. */
export interface Seek {
  readonly column: SourceColumn;
  readonly kind: 'equal' | 'list' | 'range';
  /** The share of the table's rows that it keeps. */
  readonly share: number;
  /** How many times it descends the index. */
  readonly dives: number;
  /** The tables of the same block that must be read first. */
  readonly needs: readonly Source[];
  /** Its value comes from an outer block. */
  readonly correlated?: boolean;
  readonly terms: readonly tree.Expression[];
  /** What finding its values costs, when they come from a subquery. */
  readonly setUp?: number;
}

export interface Condition {
  readonly term: tree.Expression;
  /** The block's own tables that it reads. */
  readonly sources: readonly Source[];
  readonly correlated: boolean;
  /** For the ON of an outer join: the tables that it may filter. */
  readonly only?: readonly Source[];
}

export interface Conditions {
  readonly conditions: readonly Condition[];
  readonly seeks: readonly Seek[];
  /** For a table on the optional side of a join that stays outer: the tables that come before it. */
  readonly after: ReadonlyMap<Source, readonly Source[]>;
}

/** A block's conditions as the server's planner sees them. */
export const conditionsOf = cached((facts, block: tree.Block): Conditions => {
  const describe = (term: tree.Expression, only?: readonly Source[]): Condition => {
    const used = facts.sourcesUsedBy(term);
    const sources = used.filter((source) => source.block === block);
    return { term, sources, correlated: used.length > sources.length, only };
  };
  const conditions = conjuncts(block.where).map((term) => describe(term));
  const after = new Map<Source, Source[]>();
  const shared: Seek[] = [];
  for (const join of joinsOf(block.from).reverse()) {
    const optional = facts.sourcesOf(optionalSide(join));
    const rejected = conditions.some(
      ({ term, only }) => !only && rejectsNull(facts, term, ({ source }) => optional.includes(source)),
    );
    const only = optional.length > 0 && !rejected ? optional : undefined;
    conditions.push(...conjuncts(join.on).map((term) => describe(term, only)));
    const preserved = facts.sourcesOf(join).filter((source) => !optional.includes(source));
    for (const source of only ?? []) after.set(source, [...(after.get(source) ?? []), ...preserved]);
    for (const [one, other] of facts.sharedColumns(join)) {
      shared.push(
        ...[joinSeek(facts, one, other), joinSeek(facts, other, one)].filter(
          ({ column }) => !only || only.includes(column.source),
        ),
      );
    }
  }
  const written = conditions.flatMap(({ term, only }) =>
    seeksIn(facts, block, term).filter(({ column }) => !only || only.includes(column.source)),
  );
  return { conditions, after, seeks: withImplied(facts, mergeRanges(facts, [...written, ...shared])) };
});

function joinSeek(facts: Facts, column: SourceColumn, other: SourceColumn): Seek {
  const share = 1 / Math.max(distinctOf(facts, column), distinctOf(facts, other));
  return { column, kind: 'equal', share, dives: 1, needs: [other.source], terms: [] };
}

export function seeksIn(facts: Facts, block: tree.Block, term: tree.Expression): Seek[] {
  function on(subject: tree.Expression, kind: Seek['kind'], values: readonly tree.Expression[]): Seek[] {
    const column = facts.columnOf(subject) ?? soughtExpression(facts, term, subject, values);
    if (column?.source.block !== block) return [];
    const used = values.flatMap((value) => (value.kind === 'literal' ? [] : facts.sourcesUsedBy(value)));
    // Text compared with a number is converted row by row.
    const converted =
      columnType(column).family === 'text' && values.some((value) => isNumeric(typeOf(facts, value)));
    if (converted || used.includes(column.source)) return [];
    const needs = used.filter((source) => source.block === block);
    const dives = kind === 'list' ? values.length : 1;
    return [
      {
        column,
        kind,
        share: selectivityOf(facts, term),
        dives,
        needs,
        correlated: used.length > needs.length,
        terms: [term],
      },
    ];
  }

  switch (term.kind) {
    case 'comparison':
      return sidesOf(term).flatMap(({ subject, operator, other }) =>
        operator === '<>'
          ? []
          : on(subject, operator === '=' || operator === '<=>' ? 'equal' : 'range', [other]),
      );
    case 'is':
      return term.test === 'NULL' ? on(term.operand, term.negated ? 'range' : 'equal', []) : [];
    case 'between':
      return term.negated ? [] : on(term.operand, 'range', [term.low, term.high]);
    case 'inList': {
      const operands = term.operand.kind === 'row' ? term.operand.items : [term.operand];
      return term.negated
        ? []
        : operands.flatMap((each) => on(each, term.items.length > 1 ? 'list' : 'equal', term.items));
    }
    case 'like': {
      const { pattern } = term;
      const [start = pattern] = pattern.kind === 'call' && pattern.name === 'CONCAT' ? pattern.args : [];
      const prefixed =
        start.kind === 'placeholder' || (start.kind === 'literal' && /^[^%_]/.test(start.value));
      return term.operator === 'LIKE' && !term.negated && prefixed
        ? on(term.operand, 'range', [pattern])
        : [];
    }
    case 'or':
      return seeksInAlternatives(facts, block, term);
    default:
      return [];
  }
}

/** The server uses an index on an expression only to compare it with constants of its own type. */
function soughtExpression(
  facts: Facts,
  term: tree.Expression,
  subject: tree.Expression,
  values: readonly tree.Expression[],
) {
  const isServed =
    term.kind === 'comparison' ? term.operator !== '<=>' : term.kind === 'between' || term.kind === 'inList';
  const column = isServed ? computedColumnOf(facts, subject) : undefined;
  const isAlike = (value: tree.Expression) =>
    value.kind === 'placeholder' ||
    (isConstant(facts, value) && isNumeric(typeOf(facts, value)) === isNumeric(columnType(column!)));
  return column && values.every(isAlike) ? column : undefined;
}

/** An OR is a range on each column that all of its branches restrict. */
function seeksInAlternatives(facts: Facts, block: tree.Block, or: tree.Or): Seek[] {
  const all = or.terms.map((branch) => conjuncts(branch).flatMap((term) => seeksIn(facts, block, term)));
  const inEvery = ({ terms: [term] }: Seek) =>
    all.every((seeks) => seeks.some(({ terms: [other] }) => term && other && same(facts, term, other)));
  const joins = all[0]!.filter((seek) => seek.needs.length > 0 && inEvery(seek));
  const branches = all.map((seeks) => seeks.filter(({ needs }) => needs.length === 0));
  const ranges = branches[0]!.flatMap(({ column }): Seek | Seek[] => {
    const parts = branches.flatMap((seeks) => seeks.find((seek) => seek.column === column) ?? []);
    if (parts.length < branches.length) return [];
    const share = Math.min(
      sumBy(parts, (part) => part.share),
      1,
    );
    const kind = parts.some((part) => part.kind === 'range') ? 'range' : 'list';
    const whole = or.terms.every((branch) => branch.kind !== 'and') || kind === 'range';
    return {
      column,
      kind,
      share,
      dives: parts.length,
      needs: [],
      correlated: parts.some((part) => part.correlated),
      terms: whole ? [or] : [],
    };
  });
  return [...joins.map((seek) => ({ ...seek, terms: [or] })), ...ranges];
}

/** The bounds on one column become one range. */
function mergeRanges(facts: Facts, seeks: readonly Seek[]): Seek[] {
  const isBound = (seek: Seek) =>
    seek.kind === 'range' &&
    seek.needs.length === 0 &&
    !seek.correlated &&
    seek.terms[0]?.kind === 'comparison';
  const bounds = seeks.filter(isBound);
  const merged = [...new Set(bounds.map(({ column }) => column))].map((column): Seek => {
    const terms = bounds.filter((seek) => seek.column === column).flatMap((seek) => seek.terms);
    return { column, kind: 'range', share: boundedShare(facts, column, terms), dives: 1, needs: [], terms };
  });
  return [...seeks.filter((seek) => !isBound(seek)), ...merged];
}

/** The server knows that `a = b AND b = c` gives `a = c`, whether c is a column or a constant. */
function withImplied(facts: Facts, seeks: readonly Seek[]): Seek[] {
  const twinOf = ({ column, terms, kind }: Seek) =>
    kind === 'equal'
      ? terms
          .flatMap(sidesOf)
          .map(({ other }) => facts.columnOf(other))
          .find((each) => each && each !== column)
      : undefined;
  const implied = seeks.flatMap((link) => {
    const twin = twinOf(link);
    const onward = seeks.filter(
      (seek) => seek.column === twin && seek.kind === 'equal' && !seek.needs.includes(link.column.source),
    );
    return onward.map((seek): Seek => {
      const far = twinOf(seek);
      const share = far ? joinSeek(facts, link.column, far).share : 1 / distinctOf(facts, link.column);
      return { ...seek, column: link.column, share, terms: [] };
    });
  });
  return [...seeks, ...implied];
}
