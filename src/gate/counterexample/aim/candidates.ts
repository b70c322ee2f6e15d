import type { ColumnType } from '../../../catalog/catalog.js';
import { isSpatial } from '../data/inserts.js';
import { isJson, rangeOf } from '../data/values.js';
import { momentsNear, PLAIN_MOMENTS, timesNear } from './moments.js';

/** Values worth trying in a column, given the constants that it meets. Those that do not fit are dropped later. */
export interface Candidates {
  /** Few, so that rows often tie and join. */
  readonly plain: readonly string[];
  readonly tricky: readonly string[];
}

const NUMERIC = /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i;
const MOST_CHANGED = 24;
const ACCENTS: Record<string, string> = { a: 'á', e: 'é', i: 'í', o: 'ö', u: 'ü', n: 'ñ', c: 'ç' };
const SHAPES: Record<string, string> = {
  linestring: 'LINESTRING(0 0,1 1)',
  polygon: 'POLYGON((0 0,1 0,1 1,0 0))',
  multipoint: 'MULTIPOINT(0 0)',
  multilinestring: 'MULTILINESTRING((0 0,1 1))',
  multipolygon: 'MULTIPOLYGON(((0 0,1 0,1 1,0 0)))',
  geomcollection: 'GEOMETRYCOLLECTION(POINT(0 0))',
  geometrycollection: 'GEOMETRYCOLLECTION(POINT(0 0))',
};

/** `meetsNumbers` says that the column is compared with a numeric one. */
export function candidatesFor(
  type: ColumnType,
  constants: readonly string[],
  meetsNumbers: boolean,
): Candidates {
  const members = type.values ?? [];
  switch (type.family) {
    case 'integer':
    case 'bit':
    case 'decimal':
    case 'float': {
      const fractions = type.scale === type.length ? ['0.1', '0.2', '0.5'] : [];
      return { plain: ['1', '2', '3', ...fractions, ...constants], tricky: numbersNear(constants, type) };
    }
    case 'year':
      return { plain: ['2023', '2024', ...constants], tricky: numbersNear(constants, type) };
    case 'date':
    case 'datetime':
    case 'timestamp':
      return { plain: [...PLAIN_MOMENTS, ...constants], tricky: momentsNear(constants, type) };
    case 'time':
      return { plain: ['09:00:00', '12:30:00', ...constants], tricky: timesNear(constants, type) };
    case 'enum':
      return { plain: members, tricky: [] };
    case 'set':
      return { plain: members, tricky: ['', members.join(), members.slice(0, 2).join(), ...constants] };
    case 'json':
      return { plain: ['{"a": 1}', '[1, 2]'], tricky: documentsWith(constants) };
    case 'text':
    case 'binary': {
      const plain = [...(meetsNumbers ? ['1', '2', '3'] : ['a', 'b', 'c']), ...constants];
      const documents = constants.some((constant) => constant.startsWith('$'))
        ? documentsWith(constants)
        : [];
      return {
        plain,
        tricky: [
          '',
          'B',
          'z',
          'ab',
          '10',
          '9',
          ...documents,
          ...plain.slice(0, 60).flatMap(textsNear),
          ...nearMisses(constants),
        ],
      };
    }
    case 'other':
      if (isSpatial(type)) return { plain: [SHAPES[type.name] ?? 'POINT(0 0)'], tricky: [] };
      return { plain: [1, 2, 3].map((n) => otherValue(type.name, n)), tricky: [] };
  }
}

function otherValue(name: string, position: number): string {
  if (name === 'uuid') return `00000000-0000-4000-8000-00000000000${position}`;
  return name === 'inet4' ? `10.0.0.${position}` : `::${position}`;
}

function numbersNear(constants: readonly string[], type: ColumnType): string[] {
  const written = constants
    .map((constant) => constant.replace(/%$/, ''))
    .filter((constant) => NUMERIC.test(constant));
  const numbers = written.map(Number);
  const few = numbers.slice(0, 5);
  // What solves `x + a = b` or `x * a = b`, and what two rows need to add up to a constant.
  const solved = few.flatMap((a) => [-a, a / 2, a * 10, ...few.flatMap((b) => [a + b, a - b, a * b, a / b])]);
  const scale = type.scale ?? (type.family === 'float' ? 3 : 0);
  const steps = scale > 0 ? [0, 1, 0.5, 10 ** -Math.min(scale, 8)] : [0, 1];
  const near = [...new Set([0, ...numbers, ...solved])]
    .filter(Number.isFinite)
    .flatMap((number) => steps.flatMap((step) => [number - step, number + step]))
    .map((number) => number.toFixed(Math.min(scale, 8)));
  const huge = written
    .filter((each) => /^-?\d{15,}$/.test(each))
    .flatMap((each) => [BigInt(each) - 1n, BigInt(each) + 1n]);
  const ends = type.family === 'integer' && type.name !== 'bigint' ? rangeOf(type) : [];
  return [...near, ...[...huge, ...ends, -2, -3, 4, 5, 7, 10, 100, 1.5, 2.5, 1.25].map(String)];
}

function textsNear(text: string): string[] {
  const matches = /[%_]/.test(text)
    ? ['', 'x', 'zz'].map((run) =>
        text.replace(/\\(.)|%|_/g, (found, escaped?: string) => escaped ?? (found === '%' ? run : 'x')),
      )
    : [];
  const unanchored = /^\^|\$$|\|/.test(text) ? text.replace(/[$^()]/g, '').split('|') : [];
  const forms = [text, ...matches.slice(0, 1), ...unanchored].flatMap((each) => [
    each,
    each.toUpperCase(),
    each.toLowerCase(),
    each.replace(/[aeiounc]/, (letter) => ACCENTS[letter]!),
    each.slice(0, -1),
    ...[-1, 1].map((step) =>
      each.replace(/[b-yB-Y1-8]$/, (last) => String.fromCharCode(last.charCodeAt(0) + step)),
    ),
    ...[' ', 'x', '\t', '😀'].map((suffix) => each + suffix),
    ...[' ', 'x', 'xx'].map((prefix) => prefix + each),
  ]);
  const separators = [...text.matchAll(/[ ,@/-]/g)].slice(0, 4);
  const pieces = separators.flatMap(({ index }) => [text.slice(0, index), text.slice(index + 1)]);
  const number = Number(text);
  const numeric = NUMERIC.test(text)
    ? [`0${text}`, `${text}.0`, `${text}0`, `${number + 1}`, `${number - 1}`, `1${'0'.repeat(text.length)}`]
    : [];
  return [...forms, ...matches, ...pieces, ...numeric, `${text},b`, `b,${text}`];
}

/**
 * Each constant with one character changed, and with each short constant put into it. They pass a test of a part of
 * the text, or of the text with something taken out, and fail a test of the whole.
 */
function nearMisses(constants: readonly string[]): string[] {
  const short = [...constants.filter((constant) => /^\D{1,3}$/u.test(constant)).slice(0, 4), ' '];
  const longestFirst = constants.toSorted((one, other) => other.length - one.length).slice(0, 8);
  return longestFirst.flatMap((constant) => {
    const letters = [...constant.replaceAll('%', '')];
    const step = Math.ceil(letters.length / MOST_CHANGED);
    const changed = letters.flatMap((letter, at) =>
      at % step === 0 || at === letters.length - 1
        ? othersThan(letter).map((other) => letters.with(at, other).join(''))
        : [],
    );
    const places = [0, Math.ceil(letters.length / 2), letters.length];
    return [
      ...changed,
      ...short.flatMap((piece) => places.map((at) => letters.toSpliced(at, 0, piece).join(''))),
    ];
  });
}

function othersThan(letter: string): string[] {
  if (/\d/.test(letter)) return [String((Number(letter) + 5) % 10)];
  return [/q/i.test(letter) ? 'w' : 'q', letter.toUpperCase(), letter.toLowerCase()];
}

/** Documents that hold each constant, as a string and as a number, at each path that the statements name. */
function documentsWith(constants: readonly string[]): string[] {
  const paths = constants.filter((constant) => constant.startsWith('$')).slice(0, 6);
  const others = [...constants.filter((constant) => !constant.startsWith('$')).slice(0, 8), '1', 'a'];
  const scalars = others.flatMap((text) => [
    ...[text, text.toUpperCase()].map((each) => JSON.stringify(each)),
    ...(isJson(text) ? [text] : []),
    ...(NUMERIC.test(text) ? [`${Number(text) + 1}`, `${Number(text) - 1}`] : []),
  ]);
  const leaves = [...scalars, ...scalars.map((scalar) => `[${scalar}]`), 'null', 'true', '{}'];
  const nest = (path: string, leaf: string): unknown =>
    [...path.matchAll(/\.(?:"([^"]*)"|([^.[]+))|\[[^\]]*\]/g)].reduceRight<unknown>(
      (inner, [, quoted, bare]) => {
        const member = quoted ?? bare;
        return member === undefined ? [inner] : { [member]: inner };
      },
      JSON.parse(leaf),
    );
  const placed = paths.flatMap((path) => leaves.map((leaf) => nest(path, leaf)));
  const mixed = leaves.flatMap((first) =>
    scalars
      .slice(0, 8)
      .map((rest): unknown => Object.assign({}, ...paths.map((path, at) => nest(path, at ? rest : first)))),
  );
  // A search of the text finds these too, and a path does not.
  const buried = paths.flatMap((path) => scalars.map((scalar) => ({ inner: nest(path, scalar) })));
  return [
    ...leaves,
    ...[...placed, ...buried, ...(paths.length > 1 ? mixed : [])].map((each) => JSON.stringify(each)),
  ];
}
