import { qualified } from '../sql/quote.js';
import type { Session } from './session.js';
import type { TableName } from './table-names.js';

export interface ColumnShape {
  readonly name: string;
  /** In lower case, as the server prints it: `decimal(10,2) unsigned`. */
  readonly type: string;
  readonly generated: boolean;
}

/** What must be known of a table to tell what a write does to it. */
export interface TableShape extends TableName {
  readonly columns: readonly ColumnShape[];
  /** It has a primary key, so no two of its rows are alike. */
  readonly keyed: boolean;
  /** A trigger fires for each matched row, even one that the write leaves as it was. */
  readonly hasTriggers?: boolean | undefined;
}

export async function readTableShape(session: Session, table: TableName): Promise<TableShape> {
  const rows = await session.query(`SHOW COLUMNS FROM ${qualified(table)}`);
  return {
    schema: table.schema,
    name: table.name,
    columns: rows.map(({ Field, Type, Extra }) => ({
      name: Field ?? '',
      type: Type?.toLowerCase() ?? '',
      generated: /(VIRTUAL|STORED) GENERATED/.test(Extra ?? ''),
    })),
    keyed: rows.some(({ Key }) => Key === 'PRI'),
  };
}
