import type { Language } from '../../support/language.js';

type Text = string | ((...values: never[]) => string);

/** Each entry is a text, or a function that makes one, in every language. */
export type StringTable = Readonly<Record<string, Readonly<Record<Language, Text>>>>;

export type Strings<Table extends StringTable> = { readonly [Key in keyof Table]: Table[Key]['en'] };

/** The table's entries in whichever language is current when one is read. */
export function stringsIn<Table extends StringTable>(table: Table, language: () => Language): Strings<Table> {
  return new Proxy({} as Strings<Table>, { get: (_target, key: string) => table[key]?.[language()] });
}
