import type { Table } from '../../../catalog/catalog.js';
import { groupAt, skipOne } from '../../../catalog/ddl/reading.js';
import { DEFAULT_MODE } from '../../../sql/mode.js';
import { Cursor } from '../../../sql/parser/cursor.js';

/** A table partitioned by RANGE or LIST refuses a row that no partition takes. This is that rule, as a condition. */
export function partitionCheckOf({ partitioned, ddl }: Table): [string] | undefined {
  if (!partitioned) return undefined;
  const cursor = new Cursor(ddl, DEFAULT_MODE);
  while (!cursor.atEnd && !cursor.accept('PARTITION', 'BY')) cursor.next();
  const method = cursor.acceptOneOf('RANGE', 'LIST');
  cursor.accept('COLUMNS');
  if (!method || !cursor.at('(')) return undefined;
  const key = groupAt(cursor);
  const bounds: string[] = [];
  while (!cursor.atEnd) {
    if (cursor.at('MAXVALUE') || cursor.at('DEFAULT', ')')) return undefined;
    if (!cursor.accept('VALUES', 'LESS', 'THAN') && !cursor.accept('VALUES', 'IN')) cursor.next();
    else if (cursor.at('(')) bounds.push(groupAt(cursor));
    else if (!cursor.at('MAXVALUE')) skipOne(cursor);
  }
  if (bounds.length === 0 || /\bMAXVALUE\b/i.test(bounds.at(-1)!)) return undefined;
  return [
    method === 'RANGE' ? `(${key}) < (${bounds.at(-1)})` : `((${key}) IN (${bounds.join(', ')})) IS TRUE`,
  ];
}
