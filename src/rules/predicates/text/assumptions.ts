import type { SourceColumn } from '../../../facts/sources.js';
import { quoteName } from '../../../sql/quote.js';
import type { Localized } from '../../../support/language.js';
import type { Assumption } from '../../rule.js';

/** That no row of a stored column meets `breaks`. `statement` words it, given the column's full name. */
export function columnAssumption(
  { source, name }: SourceColumn,
  statement: (column: string) => Localized,
  breaks: (column: string) => string,
): Assumption {
  const written = source.node.kind === 'table' ? source.node.schema : undefined;
  const table = [written?.text, source.table!.name]
    .flatMap((part) => (part ? quoteName(part) : []))
    .join('.');
  const column = quoteName(name);
  return {
    statement: statement(`${source.table!.name}.${name}`),
    check: `SELECT ${column} FROM ${table} WHERE ${breaks(column)} LIMIT 1`,
  };
}

export const plainIntegers = (column: SourceColumn): Assumption =>
  columnAssumption(
    column,
    (name) => ({
      en: `Every value of ${name} is a whole number written plainly: no leading zeros, spaces or other characters.`,
      zh: `${name} 的每个值都是规范书写的整数：没有前导零、空格或其他字符。`,
    }),
    (name) => `${name} NOT REGEXP '^(0|-?[1-9][0-9]{0,14})$'`,
  );

export const noZeroDates = (column: SourceColumn): Assumption =>
  columnAssumption(
    column,
    (name) => ({ en: `No value of ${name} is the zero date.`, zh: `${name} 没有零日期值。` }),
    (name) => `${name} < '1000-01-01'`,
  );
