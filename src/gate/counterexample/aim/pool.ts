import type { Column } from '../../../catalog/catalog.js';
import type { Dice } from '../data/dice.js';
import { compareValues, fit, keyOf, type Value } from '../data/values.js';
import type { Candidates } from './candidates.js';

/** That the test at `position` among a column's tests be true, false or NULL: `1`, `0` or `n`. */
export interface Demand {
  readonly position: number;
  readonly truths: string;
}

/** Values that all of a column's tests treat alike. */
interface Kind {
  readonly truths: string;
  readonly values: string[];
  readonly plain: string[];
  /** Next in order to a value of another kind. */
  readonly edges: string[];
}

const MOST_VALUES = 2000;

/**
 * The values to try in one column, sorted into kinds by what the statements' conditions make of them. Each kind is
 * as likely as any other, so the one value on which two conditions disagree is soon tried.
 */
export class Pool {
  readonly values: readonly Value[];
  readonly #plain: ReadonlySet<string>;
  readonly #truths = new Map<Value, string>();
  #kinds: Kind[] = [];

  constructor(
    readonly column: Column,
    candidates: Candidates,
  ) {
    const fitting = (texts: readonly string[]) =>
      [...new Set(texts)].flatMap((text) => fit(column, text) ?? []);
    this.#plain = new Set(fitting(candidates.plain));
    const values = [...new Set([...this.#plain, ...fitting(candidates.tricky)])].slice(0, MOST_VALUES);
    this.values = column.nullable ? [...values, null] : values;
    this.classify([]);
  }

  get first(): Value {
    return this.values[0] ?? null;
  }

  /** `truths` has, for each of `values`, a character for each test. */
  classify(truths: readonly string[]): void {
    this.values.forEach((value, at) => this.#truths.set(value, truths[at] ?? ''));
    const values = this.values.filter((value) => value !== null);
    if (truths.length > 0) values.sort((one, other) => compareValues(this.column.type, one, other));
    const kinds = new Map<string, Kind>();
    values.forEach((value, at) => {
      const own = this.#truths.get(value)!;
      const kind = kinds.get(own) ?? { truths: own, values: [], plain: [], edges: [] };
      kinds.set(own, kind).get(own)!.values.push(value);
      if (this.#plain.has(value)) kind.plain.push(value);
      const neighbours = [values[at - 1] ?? value, values[at + 1] ?? value];
      if (neighbours.some((other) => this.#truths.get(other) !== own)) kind.edges.push(value);
    });
    this.#kinds = [...kinds.values()];
  }

  fits(value: string): boolean {
    return fit(this.column, value) === value;
  }

  /** A value that was never tested gets the benefit of the doubt. */
  allows(value: Value, demands: readonly Demand[]): boolean {
    if (value === null && !this.column.nullable) return false;
    const truths = this.#truths.get(value);
    return !truths || meets(truths, demands);
  }

  pick(dice: Dice, demands: readonly Demand[], trickiness: number): Value {
    const fitting = this.#kinds.filter(({ truths }) => meets(truths, demands));
    if (this.#kinds.length === 0 || (fitting.length === 0 && this.allows(null, demands))) return null;
    const { values, plain, edges } = dice.pick(fitting.length > 0 ? fitting : this.#kinds);
    const preferred = dice.chance(trickiness) ? (dice.chance(0.5) ? edges : values) : plain;
    return dice.pick([preferred, edges, values].find((each) => each.length > 0)!);
  }

  /** Another spelling that the server may hold equal: `a` and `A `, or `7` and `07`. */
  twinOf(value: Value, dice: Dice): Value {
    if (value === null || this.column.type.family !== 'text') return value;
    const loosely = { ...this.column.type, collation: undefined };
    const forms = [value.toUpperCase(), value.toLowerCase(), `${value} `, value.replace(/a/, 'á')];
    const twins = /^\d+$/.test(value)
      ? [`0${value}`, `${value}.0`, `${value}x`]
      : forms.filter((each) => keyOf(loosely, each) === keyOf(loosely, value));
    return fit(this.column, dice.pick(twins)) ?? value;
  }
}

function meets(truths: string, demands: readonly Demand[]): boolean {
  return demands.every((demand) => demand.truths.includes(truths[demand.position] ?? ''));
}
