import type { Localized } from '../support/language.js';

/** A name that does not resolve. */
export interface Problem {
  readonly kind: 'unknown_table' | 'unknown_column' | 'ambiguous_column' | 'duplicate_name';
  /** In English. */
  readonly message: string;
  readonly localized: Localized;
  readonly offset: number;
}

const saying =
  (kind: Problem['kind'], en: string, zh: string) =>
  (name: string, { start }: { start: number }): Problem => {
    const localized = { en: en.split('%').join(name), zh: zh.split('%').join(name) };
    return { kind, message: localized.en, localized, offset: start };
  };

export const PROBLEMS = {
  unknownTable: saying('unknown_table', 'Unknown table %.', '未知的表 %。'),
  unknownColumn: saying('unknown_column', 'Unknown column %.', '未知的列 %。'),
  unknownPosition: saying('unknown_column', 'There is no column %.', '不存在第 % 列。'),
  ambiguousColumn: saying('ambiguous_column', 'The column % is ambiguous.', '列 % 有歧义。'),
  twoTables: saying('duplicate_name', 'Two tables are called %.', '有两个表都叫 %。'),
  twoColumns: saying('duplicate_name', 'Two columns of % have the same name.', '% 中有两列同名。'),
  dependsOnCase: saying(
    'duplicate_name',
    'What % means depends on the server, because two names differ only in case. Rename one.',
    '有两个名称仅大小写不同，% 的含义取决于服务器。请重命名其中一个。',
  ),
};
