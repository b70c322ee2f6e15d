import type { SqlMode } from '../sql/mode.js';
import { backquote, quoteString } from '../sql/quote.js';
import type { Column, ColumnType, Index, Table } from './catalog.js';

export function printType(type: ColumnType, mode?: SqlMode): string {
  const { name, length, scale, values, unsigned, zerofill, charset, collation } = type;
  const size =
    values?.map((value) => quoteString(value, mode)) ?? [length, scale].filter((each) => each !== undefined);
  return [
    size.length > 0 ? `${name}(${size.join(',')})` : name,
    unsigned && 'UNSIGNED',
    zerofill && 'ZEROFILL',
    charset && `CHARACTER SET ${charset}`,
    collation && `COLLATE ${collation}`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** The columns, indexes and checks of a table as it stands after every ALTER, for the body of a CREATE TABLE. */
export function printDefinitions({ columns, indexes, checks }: Table, mode?: SqlMode): string[] {
  return [
    ...columns.map((column) => printColumn(column, mode)),
    ...indexes.map(printIndex),
    ...checks.map((condition) => `CHECK (${condition})`),
  ];
}

function printColumn(column: Column, mode?: SqlMode): string {
  const { generated, nullable } = column;
  return [
    backquote(column.name),
    printType(column.type, mode),
    generated && `AS (${generated.expression}) ${generated.stored ? 'STORED' : 'VIRTUAL'}`,
    nullable ? !generated && 'NULL' : 'NOT NULL',
    column.default && `DEFAULT ${column.default}`,
    column.onUpdate && `ON UPDATE ${column.onUpdate}`,
    column.autoIncrement && 'AUTO_INCREMENT',
    column.invisible && 'INVISIBLE',
  ]
    .filter(Boolean)
    .join(' ');
}

function printIndex({ name, kind, parts }: Index): string {
  const list = parts.map(({ column, expression, length, descending }) => {
    const part = column === undefined ? `(${expression})` : backquote(column);
    return `${part}${length ? `(${length})` : ''}${descending ? ' DESC' : ''}`;
  });
  const head =
    kind === 'primary'
      ? 'PRIMARY KEY'
      : `${kind === 'plain' ? '' : `${kind.toUpperCase()} `}KEY ${backquote(name)}`;
  return `${head} (${list.join(', ')})`;
}
