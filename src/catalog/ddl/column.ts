import type { Cursor } from '../../sql/parser/cursor.js';
import type { Column } from '../catalog.js';
import { encoded, encodingAt, inherit, typeAt } from './column-type.js';
import type { Draft, Encoding } from './draft.js';
import { checkAt, referenceAt } from './keys.js';
import { atEndOfItem, groupAt, nameAt, skipOne } from './reading.js';

type Writable<Value> = { -readonly [Key in keyof Value]: Value[Key] };

/** Reads a column's definition. The keys and checks written on it go to the draft; the column itself is returned. */
export function columnAt(cursor: Cursor, draft: Draft): Column {
  const name = nameAt(cursor);
  let serial = cursor.at('SERIAL');
  const type: Writable<Column['type']> = typeAt(cursor);
  if (serial) type.unsigned = true;
  const column: Writable<Column> = { name, type, nullable: true };
  let stated: Encoding = { charset: type.charset };
  let binaryCollation = false;
  let unique = false;
  let constraint: string | undefined;

  while (!atEndOfItem(cursor) && !cursor.at('FIRST') && !cursor.at('AFTER')) {
    const encoding = encodingAt(cursor);
    if (encoding) stated = { ...stated, ...encoding };
    else if (cursor.accept('NOT', 'NULL')) column.nullable = false;
    else if (cursor.accept('NULL')) column.nullable = true;
    else if (cursor.accept('UNSIGNED')) type.unsigned = true;
    else if (cursor.accept('ZEROFILL')) type.unsigned = type.zerofill = true;
    else if (cursor.accept('BINARY')) binaryCollation = true;
    else if (cursor.accept('ASCII')) stated = { charset: 'latin1' };
    else if (cursor.accept('UNICODE')) stated = { charset: 'ucs2' };
    else if (cursor.accept('BYTE')) stated = { charset: 'binary' };
    else if (cursor.accept('SERIAL', 'DEFAULT', 'VALUE')) serial = true;
    else if (cursor.accept('DEFAULT')) column.default = defaultAt(cursor);
    else if (cursor.accept('ON', 'UPDATE')) column.onUpdate = defaultAt(cursor);
    else if (cursor.accept('AUTO_INCREMENT')) Object.assign(column, { autoIncrement: true, nullable: false });
    else if (cursor.accept('INVISIBLE')) column.invisible = true;
    else if (cursor.accept('UNIQUE', 'KEY') || cursor.accept('UNIQUE')) unique = true;
    else if (cursor.accept('PRIMARY', 'KEY') || cursor.accept('KEY')) {
      draft.indexes.push({ name: 'PRIMARY', kind: 'primary', parts: [{ column: name }] });
    } else if (cursor.at('AS', '(')) {
      cursor.next();
      column.generated = {
        expression: groupAt(cursor),
        stored: !!cursor.acceptOneOf('STORED', 'PERSISTENT'),
      };
    } else if (cursor.accept('CONSTRAINT')) constraint = cursor.atName() ? nameAt(cursor) : undefined;
    else if (cursor.at('CHECK')) draft.checks.push(checkAt(cursor, constraint));
    // MySQL 8 reads a REFERENCES on the column, and then ignores it.
    else if (cursor.at('REFERENCES')) referenceAt(cursor, draft);
    // A missing comma would otherwise give this column the next one's NOT NULL.
    else if (cursor.token.kind === 'quoted' || startsColumn(cursor)) cursor.fail('a comma');
    else skipOne(cursor);
  }

  if (serial) Object.assign(column, { autoIncrement: true, nullable: false });
  if (serial || unique) draft.indexes.push({ name: '', kind: 'unique', parts: [{ column: name }] });
  if (type.family === 'integer' && !type.zerofill) delete type.length;
  let encoding = inherit(stated, draft.encoding);
  if (binaryCollation && !stated.collation && encoding.charset !== 'binary') {
    encoding = inherit({ collation: `${encoding.charset ?? 'utf8mb4'}_bin` }, {});
  }
  return { ...column, type: encoded(type, encoding) };
}

function startsColumn(cursor: Cursor): boolean {
  return (
    /^(?:\w*INT|INTEGER|(?:VAR)?CHAR|\w*TEXT|\w*BLOB|DATE|\w*TIME\w*|DECIMAL|DOUBLE|FLOAT|ENUM|JSON|BOOL\w*)$/.test(
      cursor.peek(1).key,
    ) &&
    cursor.token.kind === 'word' &&
    cursor.peek(2).key !== 'SET'
  );
}

/** A literal, a call or an expression in parentheses. */
export function defaultAt(cursor: Cursor): string {
  const { start } = cursor.token;
  cursor.acceptOneOf('-', '+');
  const { kind } = cursor.token;
  skipOne(cursor);
  if (kind === 'word' && cursor.at('(')) skipOne(cursor);
  else while (['string', 'hex', 'bit'].includes(cursor.token.kind)) cursor.next();
  return cursor.text.slice(start, cursor.from(start).end);
}
