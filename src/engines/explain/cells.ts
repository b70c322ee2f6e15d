import type { Row } from '../engine.js';

export function isRecord(value: unknown): value is Row {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A value as text. NULL, however the client printed it, and empty text give undefined. */
export function textOf(value: unknown): string | undefined {
  if (typeof value === 'number' || typeof value === 'bigint') return String(value);
  const text = value instanceof Uint8Array ? new TextDecoder().decode(value) : value;
  return typeof text === 'string' && text !== '' && text !== 'NULL' ? text : undefined;
}

export function numberOf(value: unknown): number | undefined {
  const number = Number(textOf(value));
  return Number.isFinite(number) ? number : undefined;
}

export function hasColumn(rows: readonly Row[], name: string): boolean {
  return Object.keys(rows[0] ?? {}).some((column) => column.toLowerCase() === name);
}

/** A cell by its lower-case column name: servers and clients differ in case. */
export function cell(row: Row, name: string): string | undefined {
  return textOf(Object.entries(row).find(([column]) => column.toLowerCase() === name)?.[1]);
}

/** The lines of a result with one column, which is how servers return JSON and drawn trees. */
export function linesOf(rows: readonly Row[]): string[] {
  return rows.flatMap((row) => {
    const values = Object.values(row);
    return values.length === 1 ? (textOf(values[0]) ?? '').split('\n') : [];
  });
}

/** The JSON object in a result with one column, whether or not the driver has parsed it. */
export function jsonOf(rows: readonly Row[]): Row | undefined {
  const [first] = Object.values(rows[0] ?? {});
  if (isRecord(first) && !(first instanceof Uint8Array)) return first;
  try {
    const value: unknown = JSON.parse(linesOf(rows).join('\n'));
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
