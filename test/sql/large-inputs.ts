// Run by limits.test.ts under a memory cap. Prints what became of each input.
import { workOfFile } from '../../src/sql/file.js';
import { parseStatement } from '../../src/sql/parse.js';
import { UserError } from '../../src/support/errors.js';

const nest = (open: string, inside: string, close: string, depth: number) =>
  open.repeat(depth) + inside + close.repeat(depth);
const doubling = Array.from(
  { length: 19 },
  (_, n) => `<sql id="f${n}">${`<include refid="f${n + 1}"/>`.repeat(4)}</sql>`,
);

const INPUTS = {
  longList: () => `SELECT 1 IN (${'1,'.repeat(300_000)}1)`,
  manyOrs: () => `SELECT ${'a = 1 OR '.repeat(50_000)}1`,
  deepestSubqueries: () => nest('SELECT * FROM (', 'SELECT 1', ') x', 190),
  largeDump: () => `INSERT INTO t VALUES ${"(1,'a;b'),".repeat(50_000)}(1,'');\n`.repeat(20) + 'SELECT 1',
  blankLines: () => `${'\n'.repeat(20_000_000)}SELECT 1`,
  tooLong: () => `SELECT '${'a'.repeat(2_000_000)}'`,
  parentheses: () => `SELECT ${nest('(', '1', ')', 100_000)}`,
  unclosed: () => `SELECT ${'('.repeat(300_000)}`,
  negations: () => `SELECT ${'NOT '.repeat(100_000)}1`,
  sum: () => `SELECT ${'1 + '.repeat(100_000)}1`,
  sumsOfSums: () => `SELECT ${nest('(', '1', `${' + 1'.repeat(900)})`, 100)}`,
  tooMany: () => 'DO 1;'.repeat(600_000),
  tags: () => `<mapper>${'<if>'.repeat(100_000)}`,
  includes: () => `<mapper>${doubling.join('')}<select id="s"><include refid="f0"/></select></mapper>`,
};

function outcome(text: string) {
  try {
    const work = workOfFile(text);
    return work.map((statement) => parseStatement(statement.text).root.kind).join();
  } catch (error) {
    if (error instanceof UserError) return error.message;
    throw error;
  }
}

console.log(
  JSON.stringify(Object.fromEntries(Object.entries(INPUTS).map(([name, make]) => [name, outcome(make())]))),
);
