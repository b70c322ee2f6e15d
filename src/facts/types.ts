import type { ColumnType, TypeFamily } from '../catalog/catalog.js';
import type * as tree from '../sql/tree.js';
import { cached, type Facts } from './facts.js';
import { isRecursive, leavesOf } from './shape.js';
import type { Output, SourceColumn } from './sources.js';

/** A computed value has only a family, and what its arguments pass on. `other` means not known. */
export type ValueType = Omit<ColumnType, 'name'> & { readonly name?: string };

const UNKNOWN: ValueType = { family: 'other' };
const INTEGER: ValueType = { family: 'integer', name: 'bigint' };
/** Text in the connection's collation, which yields to a column's. */
const LOOSE_TEXT: ValueType = { family: 'text', collation: 'connection' };

export const isExact = ({ family }: ValueType): boolean => family === 'integer' || family === 'decimal';
export const isNumeric = (type: ValueType): boolean => isExact(type) || type.family === 'float';
export const hasDate = ({ family }: ValueType): boolean => ['date', 'datetime', 'timestamp'].includes(family);

export const typeOf = cached((facts, node: tree.Expression): ValueType => {
  const binding = facts.bindingOf(node);
  if (binding?.output)
    return outputType(facts, binding.query, facts.outputsOf(binding.query).indexOf(binding.output));
  if (binding) return columnType(binding.column);
  switch (node.kind) {
    case 'literal':
      return literalType(node);
    case 'column':
    case 'placeholder':
    case 'variable':
    case 'default':
    case 'row':
    case 'interval':
      return UNKNOWN;
    case 'subquery':
      return outputType(facts, node.query, 0);
    case 'collate':
      return { family: 'text', collation: node.collation };
    case 'cast':
      // A character set after CHAR brings a collation of its own.
      return (!/^CHAR .*[A-Za-z]/.test(node.type) && CAST_TYPES[node.type.split(' ')[0]!]) || UNKNOWN;
    case 'case':
      return commonType(facts, [
        ...node.branches.map(({ result }) => result),
        ...(node.otherwise ? [node.otherwise] : []),
      ]);
    case 'unary':
      return node.operator === '-' ? arithmeticType([typeOf(facts, node.operand)]) : UNKNOWN;
    case 'binary':
      return binaryType(facts, node);
    case 'call':
      return callType(facts, node);
    default:
      return INTEGER;
  }
});

export function columnType(column: SourceColumn): ValueType {
  const { stored, source } = column;
  return stored?.type ?? (source.body ? derivedType(source.body.facts, column) : UNKNOWN);
}

const derivedType = cached((facts, { source, position }: SourceColumn): ValueType => {
  const { query } = source.body!;
  // The first branch alone gives a recursive table its types.
  const recursive = source.common && isRecursive(facts, source.common);
  return outputType(facts, recursive ? leavesOf(query)[0]! : query, position);
});

/** Known for a set operation only when its branches agree. */
export function outputType(facts: Facts, query: tree.Query, position: number): ValueType {
  const typeIn = (output?: Output) =>
    output?.expression
      ? typeOf(facts, output.expression)
      : output?.column
        ? columnType(output.column)
        : UNKNOWN;
  const leaves = leavesOf(query);
  if (leaves.some(({ kind }) => kind === 'values')) return UNKNOWN;
  const types = leaves.map((leaf) => typeIn(facts.outputsOf(leaf)[position]));
  return types.length === 1 ? types[0]! : merged(types);
}

function merged(types: readonly ValueType[]): ValueType {
  const [first = UNKNOWN] = types;
  if (types.every(isExact) && types.some(({ family }) => family !== first.family))
    return { family: 'decimal' };
  if (!types.every((type) => type.family === first.family && sameType(type, first))) return UNKNOWN;
  // An ENUM that is merged with anything becomes text, and sorts as text.
  if (first.family === 'enum' || first.family === 'set') return { ...first, family: 'text', name: undefined };
  const identical = types.every((type) => JSON.stringify(type) === JSON.stringify(first));
  return identical ? first : { family: first.family, charset: first.charset, collation: first.collation };
}

function commonType(facts: Facts, values: readonly tree.Expression[]): ValueType {
  const types = values
    .filter((each) => each.kind !== 'literal' || each.type !== 'null')
    .map((each) => typeOf(facts, each));
  const firm = types.filter((type) => type !== LOOSE_TEXT);
  if (firm.length === 0) return types[0] ?? UNKNOWN;
  const type = merged(firm);
  if (firm.length === types.length) return type;
  return type.family === 'text' ? { ...type, length: undefined } : UNKNOWN;
}

function literalType({ type, charset }: tree.Literal): ValueType {
  if (type === 'string') return charset ? UNKNOWN : LOOSE_TEXT;
  if (type === 'integer' || type === 'boolean') return INTEGER;
  if (type === 'timestamp') return { family: 'datetime' };
  return type === 'hex' || type === 'bit' || type === 'null' ? UNKNOWN : { family: type };
}

const CAST_TYPES: Partial<Record<string, ValueType>> = {
  SIGNED: INTEGER,
  UNSIGNED: { ...INTEGER, unsigned: true },
  DECIMAL: { family: 'decimal' },
  DOUBLE: { family: 'float' },
  DATE: { family: 'date' },
  DATETIME: { family: 'datetime' },
  CHAR: { family: 'text', collation: 'cast' },
};

function arithmeticType(types: readonly ValueType[]): ValueType {
  if (!types.every(isExact)) return types.every(isNumeric) ? { family: 'float' } : UNKNOWN;
  if (types.some(({ family }) => family === 'decimal')) return { family: 'decimal' };
  return { ...INTEGER, unsigned: types.some(({ unsigned }) => unsigned) };
}

function shiftedType(date: ValueType, amount: tree.Expression | undefined): ValueType {
  if (!hasDate(date)) return UNKNOWN;
  const wholeDays =
    amount?.kind !== 'interval' || /^(DAY|WEEK|MONTH|QUARTER|YEAR|YEAR_MONTH)$/.test(amount.unit);
  return { family: date.family === 'date' && wholeDays ? 'date' : 'datetime' };
}

function binaryType(facts: Facts, { operator, left, right }: tree.Binary): ValueType {
  if (right.kind === 'interval') return shiftedType(typeOf(facts, left), right);
  const type = arithmeticType([typeOf(facts, left), typeOf(facts, right)]);
  if (operator === '/') return isExact(type) ? { family: 'decimal' } : type;
  if (operator === 'DIV' || operator === 'XOR') return INTEGER;
  return ['+', '-', '*', '%'].includes(operator) ? type : UNKNOWN;
}

const RESULTS: readonly (readonly [RegExp, TypeFamily])[] = [
  [
    /^(COUNT|ROW_NUMBER|(DENSE_)?RANK|NTILE|YEAR(WEEK)?|QUARTER|MONTH|WEEK(DAY)?|DAY(OF\w+)?|HOUR|MINUTE|SECOND)$/,
    'integer',
  ],
  [
    /^(EXTRACT|DATEDIFF|TIMESTAMPDIFF|TO_DAYS|(CHAR_)?LENGTH|LOCATE|INSTR|POSITION|SIGN|ISNULL|FIND_IN_SET)$/,
    'integer',
  ],
  [/^(DATE|CURDATE|CURRENT_DATE|UTC_DATE|LAST_DAY|MAKEDATE|FROM_DAYS)$/, 'date'],
  [/^(NOW|CURRENT_TIMESTAMP|LOCALTIME(STAMP)?|UTC_TIMESTAMP|TIMESTAMP)$/, 'datetime'],
];

function callType(facts: Facts, { name, args }: tree.Call): ValueType {
  const family = RESULTS.find(([names]) => names.test(name))?.[1];
  if (family) return { family };
  if (name === 'DATE_FORMAT' && args[1] && typeOf(facts, args[1]) === LOOSE_TEXT) return { ...LOOSE_TEXT };
  if (name === 'COALESCE' || name === 'IFNULL') return commonType(facts, args);
  if (name === 'IF') return commonType(facts, args.slice(1));
  const first = args[0] ? typeOf(facts, args[0]) : UNKNOWN;
  // MySQL makes text of a date here.
  if (name === 'NULLIF' && hasDate(first)) return UNKNOWN;
  if (/^(MIN|MAX|NULLIF|FIRST_VALUE|LAST_VALUE)$/.test(name)) return merged([first]);
  if (name === 'SUM' || name === 'AVG')
    return isExact(first) ? { family: 'decimal' } : arithmeticType([first]);
  if (/^(ABS|ROUND|FLOOR|CEIL(ING)?|TRUNCATE)$/.test(name)) return arithmeticType([first]);
  if (/^(DATE_ADD|DATE_SUB|ADDDATE|SUBDATE)$/.test(name)) return shiftedType(first, args[1]);
  const keepsText = /^(LOWER|UPPER|LCASE|UCASE|LEFT|RIGHT|SUBSTR(ING)?(_INDEX)?|MID|[LR]TRIM)$/.test(name);
  return keepsText && first.family === 'text' ? { ...first, length: undefined } : UNKNOWN;
}

/**
 * Whether values of two types compare just as two values of either type do. Only then is `=` transitive, and
 * does a key that is unique on one side match once from the other.
 */
export function sameType(one: ValueType, other: ValueType): boolean {
  if (isExact(one) && isExact(other)) return true;
  if (one.family !== other.family || one.family === 'other' || one.family === 'json') return false;
  if (one.family === 'float') return one.name === other.name;
  const sameValues = String(one.values) === String(other.values);
  const sameCollation =
    one.collation === other.collation && (!!one.collation || one.charset === other.charset);
  return sameCollation && (one.family === 'text' || sameValues);
}

const DATE_TEXT = /^\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d{1,6})?)?)?$/;

/**
 * Whether `value` is compared with a column of this type in the column's own terms, so that it equals at most one
 * of its distinct values. A number beside a text column is not. A placeholder is taken to suit its column.
 */
export function fits(facts: Facts, value: tree.Expression, type: ValueType): boolean {
  if (type.family === 'other' || type.family === 'json') return false;
  if (value.kind === 'placeholder') return true;
  const own = typeOf(facts, value);
  if (hasDate(type) && hasDate(own)) return true;
  if (own !== LOOSE_TEXT) return sameType(own, type) || (type.family === 'year' && own.family === 'integer');
  if (['text', 'enum', 'binary'].includes(type.family)) return true;
  if (value.kind !== 'literal') return false;
  return hasDate(type)
    ? DATE_TEXT.test(value.value)
    : type.family === 'integer' && /^-?\d{1,15}$/.test(value.value);
}

/** Whether equal values of a type are identical, so that no expression can tell them apart. Text is not: 'a' = 'A'. */
export function equalMeansIdentical(type: ValueType): boolean {
  return ['integer', 'decimal', 'date', 'datetime', 'time', 'year', 'binary', 'enum', 'bit'].includes(
    type.family,
  );
}
