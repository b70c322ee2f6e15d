import { checkTokens, likelyCause } from './diagnose.js';
import { DEFAULT_MODE, type SqlMode } from './mode.js';
import { Cursor } from './parser/cursor.js';
import { expression } from './parser/expression.js';
import { query, withClause } from './parser/query.js';
import { deleteStatement, insert, update } from './parser/write.js';
import { SqlError } from './sql-error.js';
import type { Expression, Node, Root, Statement } from './tree.js';
import { childrenOf } from './walk.js';

export const LONGEST_STATEMENT = 1_000_000;
const DEEPEST_TREE = 1200;

/** Reads one SELECT, UPDATE, DELETE or INSERT … SELECT. Anything else throws a `SqlError`. */
export function parseStatement(text: string, mode: SqlMode = DEFAULT_MODE): Statement {
  if (text.length > LONGEST_STATEMENT) {
    const limit = LONGEST_STATEMENT.toLocaleString('en');
    throw new SqlError({
      en: `The statement is longer than ${limit} characters.`,
      zh: `语句超过 ${limit} 个字符。`,
    });
  }
  const cursor = new Cursor(text, mode);
  try {
    checkTokens(cursor.tokens);
    const settings = statementSettings(cursor);
    const root = rootOf(cursor);
    cursor.accept(';');
    if (!cursor.atEnd)
      cursor.fail(cursor.at('SELECT') ? 'a semicolon before it' : 'the end of the statement');
    checkDepth(root);
    const { placeholders, locks, into, shorthand, trivia } = cursor;
    const read = new Set(placeholders.map(({ start }) => start));
    const skipped = cursor.tokens.find(({ kind, start }) => kind === 'placeholder' && !read.has(start));
    if (skipped)
      throw new SqlError(
        {
          en: 'A placeholder stands where only a literal can be analysed.',
          zh: '此处只能分析字面量，不能使用占位符。',
        },
        skipped.start,
      );
    return {
      text,
      root,
      comments: trivia.filter(({ kind }) => kind === 'comment' || kind === 'hint'),
      executableComment: trivia.some(({ kind }) => kind === 'executable'),
      placeholders,
      locks,
      into,
      shorthand,
      settings,
    };
  } catch (error) {
    if (error instanceof RangeError)
      throw new SqlError({ en: 'The statement nests too deeply.', zh: '语句嵌套过深。' });
    const cause = error instanceof SqlError && likelyCause(text, mode);
    if (!cause || error.message === cause.en) throw error;
    const { en, zh } = error.localized;
    throw new SqlError({ en: `${en} ${cause.en}`, zh: zh + cause.zh }, error.offset);
  }
}

export function parseExpression(text: string, mode: SqlMode = DEFAULT_MODE): Expression {
  const cursor = new Cursor(text, mode);
  const parsed = expression(cursor);
  if (!cursor.atEnd) cursor.fail('the end of the expression');
  return parsed;
}

function rootOf(cursor: Cursor): Root {
  if (cursor.at('INSERT') || cursor.at('REPLACE')) return insert(cursor);
  const common = withClause(cursor);
  if (cursor.at('UPDATE')) return update(cursor, common);
  if (cursor.at('DELETE')) return deleteStatement(cursor, common);
  if (!['SELECT', '(', 'VALUES', 'TABLE'].includes(cursor.token.key))
    cursor.fail('SELECT, UPDATE, DELETE or INSERT … SELECT');
  return query(cursor, common);
}

function statementSettings(cursor: Cursor): Statement['settings'] {
  if (!cursor.accept('SET', 'STATEMENT')) return [];
  const settings = cursor.list(() => {
    const name = cursor.name().key;
    cursor.expect('=');
    return { name, value: cursor.next().text };
  });
  cursor.expect('FOR');
  return settings;
}

/** Chains inside chains multiply, and what reads a tree recurses. */
function checkDepth(root: Root): void {
  let level: Node[] = [root];
  for (let depth = 0; level.length > 0; depth++) {
    if (depth > DEEPEST_TREE) {
      throw new SqlError(
        {
          en: `The statement's operators nest more than ${DEEPEST_TREE} deep.`,
          zh: `语句的运算符嵌套超过 ${DEEPEST_TREE} 层。`,
        },
        level[0]!.start,
      );
    }
    level = level.flatMap(childrenOf);
  }
}
