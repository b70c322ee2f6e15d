import { type Strings, stringsIn, type StringTable } from '../../src/extension/shell/string-table.js';
import { languageOf } from '../../src/support/language.js';

export const locale = document.documentElement.lang;
export const language = languageOf(locale);

export function localize<Table extends StringTable>(table: Table): Strings<Table> {
  return stringsIn(table, () => language);
}

const counts = new Intl.NumberFormat(locale, { maximumFractionDigits: 0 });

export function formatCount(value: number): string {
  return counts.format(value);
}
