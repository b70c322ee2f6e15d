import type { Token } from '../lexer.js';
import { SqlError } from '../sql-error.js';

/** What the grammar may ask for, in Chinese. Keywords and symbols need no entry. */
const IN_CHINESE: Partial<Record<string, string>> = {
  'a column': '列名',
  'a comma': '逗号',
  'a name': '名称',
  'a number': '数字',
  'a number of rows': '行数',
  'a semicolon before it': '前一条语句的分号',
  'a string': '字符串',
  'a table': '表名',
  'a type': '类型',
  'a unit such as DAY': 'DAY 等时间单位',
  'an alias': '别名',
  'an alias for the derived table': '派生表的别名',
  'an expression': '表达式',
  more: '更多内容',
  'the end of the expression': '表达式结尾',
  'the end of the statement': '语句结尾',
};

export function syntaxError({ kind, text, start }: Token, expected: string): SqlError {
  const found = kind === 'end' ? 'the end of the statement' : `"${text.slice(0, 40)}"`;
  const wanted = IN_CHINESE[expected] ?? ` ${expected.replace(' or ', ' 或 ')}`;
  return new SqlError(
    {
      en: `Syntax error at ${found}: expected ${expected}.`,
      zh: `${IN_CHINESE[found] ?? `${found} `}处有语法错误：应为${wanted}。`,
    },
    start,
  );
}
