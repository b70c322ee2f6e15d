import { Dice } from '../data/dice.js';
import type { Row } from '../data/tiny-database.js';
import { fit } from '../data/values.js';
import type { Pool } from './pool.js';

const ROWS_TRIED = 200;

/** Rows of values to try together: at random, and the ways to cut a text constant into that many parts. */
export function combinations(pools: readonly Pool[], constants: readonly string[]): Row[] {
  const dice = new Dice(pools.length);
  const random = Array.from({ length: ROWS_TRIED * (pools.length === 2 ? 2 : 1) }, () => {
    let previous: string | null = null;
    return pools.map((pool) => {
      const same = previous !== null && dice.chance(0.25) ? fit(pool.column, previous) : undefined;
      return (previous =
        pool.column.nullable && dice.chance(0.08) ? null : (same ?? pool.pick(dice, [], 0.6)));
    });
  });
  const cut = constants.slice(0, 8).flatMap((constant) => cutsOf(constant, pools.length, dice));
  return [...random, ...cut.filter((row) => row.every((value, at) => pools[at]!.fits(value)))];
}

function cutsOf(text: string, parts: number, dice: Dice): string[][] {
  const separator = /[^\p{L}\p{N}]/u.exec(text)?.[0] ?? '';
  const pieces = separator ? text.split(separator) : [...text];
  if (pieces.length < parts) return [];
  return Array.from({ length: 12 }, () => {
    const places = dice
      .shuffled([...pieces.keys()].slice(1))
      .slice(0, parts - 1)
      .sort((a, b) => a - b);
    return [0, ...places].map((from, at) => pieces.slice(from, places[at]).join(separator));
  });
}
