import type { FieldPacket } from 'mysql2';

/** A value exactly as the server sent it: its text in UTF-8, or the bytes of a binary column. */
export type Cell = Buffer | null;
export type RawRow = readonly Cell[];

export type ColumnKind =
  | 'integer'
  | 'decimal'
  | 'float'
  | 'double'
  | 'date'
  | 'datetime'
  | 'time'
  | 'text'
  | 'json'
  | 'binary'
  /** The type of a bare NULL. */
  | 'null';

export interface ResultColumn {
  readonly name: string;
  readonly kind: ColumnKind;
}

/** By the protocol's type number. Every other type is a string of characters or of bytes. */
const KINDS: Readonly<Record<number, ColumnKind>> = {
  0: 'decimal',
  1: 'integer',
  2: 'integer',
  3: 'integer',
  4: 'float',
  5: 'double',
  6: 'null',
  7: 'datetime',
  8: 'integer',
  9: 'integer',
  10: 'date',
  11: 'time',
  12: 'datetime',
  13: 'integer',
  14: 'date',
  245: 'json',
  246: 'decimal',
};
const BINARY_CHARSET = 63;

export function resultColumn({ name, columnType = -1, characterSet }: FieldPacket): ResultColumn {
  return { name, kind: KINDS[columnType] ?? (characterSet === BINARY_CHARSET ? 'binary' : 'text') };
}

/** A value for people to read. Bytes are shown as a hexadecimal literal. */
export function cellText(cell: Cell, column: ResultColumn): string | null {
  if (cell === null) return null;
  return column.kind === 'binary' ? `0x${cell.toString('hex')}` : cell.toString();
}
