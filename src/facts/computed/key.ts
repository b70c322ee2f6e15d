import { columnNamed, type Column, type ColumnType, type Table } from '../../catalog/catalog.js';
import type { SqlMode } from '../../sql/mode.js';
import { parseExpression } from '../../sql/parse.js';
import { backquote, quoteString } from '../../sql/quote.js';
import { SqlError } from '../../sql/sql-error.js';
import type { Expression } from '../../sql/tree.js';
import { INDEXABLE, INTEGER, SYNONYMS, type Operand, type Sort } from './functions.js';

/** An expression over one table's row that an index can hold. */
export interface ComputedKey {
  /** In one spelling, whichever way it was written. */
  readonly sql: string;
  readonly type: ColumnType;
  readonly distinct?: number;
}

type Written = Operand & { readonly sql: string };

/** The server makes a longer string a TEXT, which it does not index. */
const LONGEST_TEXT = 512;

/** What parts a unit from the arguments that it stands before. */
const BEFORE_ARGUMENTS: Partial<Record<string, string>> = { TIMESTAMPDIFF: ', ', EXTRACT: ' FROM ' };

const TYPES: Partial<Record<Sort, ColumnType>> = {
  t: { family: 'text', name: 'varchar' },
  i: { family: 'integer', name: 'bigint' },
  d: { family: 'datetime', name: 'datetime' },
  f: { family: 'float', name: 'double' },
};

// A TIMESTAMP is left out: its parts depend on the time zone of the session that wrote the row.
function operandOf({ type: { family, name, length }, autoIncrement }: Column): Operand | undefined {
  if (family === 'text') return { sort: 't', length: name.endsWith('char') ? (length ?? 1) : Infinity };
  if (family === 'date' || family === 'datetime') return { sort: 'd', length: 26 };
  if (family === 'json') return { sort: 'j', length: Infinity };
  return family === 'integer' && !autoIncrement ? INTEGER : undefined;
}

function called(written: string, args: readonly (Written | undefined)[], words = ''): Written | undefined {
  const name = SYNONYMS[written] ?? written;
  const signature = INDEXABLE[name];
  if (!args.every((each) => each !== undefined)) return undefined;
  const sorts = `${args.map(({ sort }) => sort).join('')} ${words}`.trim();
  const result = signature?.takes.test(sorts) ? signature.gives(args) : undefined;
  const list = args.map(({ sql }) => sql).join(', ');
  const inside = BEFORE_ARGUMENTS[name] ? words + BEFORE_ARGUMENTS[name] + list : `${list} ${words}`.trim();
  return result && { ...result, sql: `${name}(${inside})` };
}

function read(table: Table, node: Expression, mode?: SqlMode): Written | undefined {
  const all = (nodes: readonly Expression[]) => nodes.map((each) => read(table, each, mode));
  switch (node.kind) {
    case 'column': {
      const column = columnNamed(table, node.name.text);
      const operand = column && operandOf(column);
      return operand && { ...operand, sql: backquote(column.name) };
    }
    case 'literal': {
      const { type, value } = node;
      if (type === 'string') return { sort: 's', length: value.length, value, sql: quoteString(value, mode) };
      return type === 'integer' ? { ...INTEGER, sort: 'n', value, sql: value } : undefined;
    }
    // The server prints -1 as -(1).
    case 'unary': {
      const operand = node.operator === '-' ? read(table, node.operand, mode) : undefined;
      return operand?.sort === 'n' && /^\d/.test(operand.sql)
        ? { ...operand, value: `-${operand.sql}`, sql: `-${operand.sql}` }
        : undefined;
    }
    case 'binary': {
      // The server prints DATEDIFF so.
      const days = [node.left, node.right].flatMap((side) =>
        side.kind === 'call' && side.name === 'TO_DAYS' ? side.args : [],
      );
      if (node.operator === '-' && days.length === 2) return called('DATEDIFF', all(days));
      const args = all([node.left, node.right]);
      return node.operator === '->>'
        ? called('JSON_UNQUOTE', [called('->', args)])
        : called(node.operator, args);
    }
    case 'call':
      return called(node.name, all(node.args), node.detail);
    default:
      return undefined;
  }
}

/** Every name in the expression must be a column of `table`. */
export function computedKey(table: Table, node: Expression, mode?: SqlMode): ComputedKey | undefined {
  const written = node.kind === 'call' || node.kind === 'binary' ? read(table, node, mode) : undefined;
  const type = written && TYPES[written.sort];
  if (!type || written.length > LONGEST_TEXT || written.length < 1) return undefined;
  return { sql: written.sql, type: { ...type, length: written.length }, distinct: written.distinct };
}

/** The same for the text of a key part or a generated column. */
export function storedKey(table: Table, sql: string, mode?: SqlMode): ComputedKey | undefined {
  try {
    return computedKey(table, parseExpression(sql, mode), mode);
  } catch (error) {
    if (error instanceof SqlError) return undefined;
    throw error;
  }
}
