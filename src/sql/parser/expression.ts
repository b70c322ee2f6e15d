import { SqlError } from '../sql-error.js';
import type { BinaryOperator, ComparisonOperator, Expression } from '../tree.js';
import type { Cursor } from './cursor.js';
import { primary } from './primary.js';
import { atSubquery, subquery } from './query.js';

// One function for each level of MySQL's grammar, loosest first.

const LONGEST_CHAIN = 1000;

export function expression(cursor: Cursor): Expression {
  const pipes = cursor.mode.pipesAsConcat ? [] : ['||'];
  return junction(cursor, 'or', ['OR', ...pipes], exclusiveOr);
}

function exclusiveOr(cursor: Cursor): Expression {
  return chain(cursor, conjunction(cursor), (left) =>
    cursor.accept('XOR') ? binary(cursor, 'XOR', left, conjunction(cursor)) : undefined,
  );
}

function conjunction(cursor: Cursor): Expression {
  return junction(cursor, 'and', ['AND', '&&'], negation);
}

function junction(cursor: Cursor, kind: 'and' | 'or', keys: string[], term: typeof expression): Expression {
  const first = term(cursor);
  if (!keys.includes(cursor.token.key)) return first;
  const terms = [first];
  while (cursor.acceptOneOf(...keys)) terms.push(term(cursor));
  return { kind, terms, ...cursor.from(first.start) };
}

function negation(cursor: Cursor): Expression {
  const { start } = cursor.token;
  if (cursor.mode.highNotPrecedence || !cursor.accept('NOT')) return comparison(cursor);
  return { kind: 'not', operand: cursor.nested(() => negation(cursor)), ...cursor.from(start) };
}

const COMPARISONS = new Set(['=', '<>', '!=', '<', '<=', '>', '>=', '<=>']);

function comparison(cursor: Cursor): Expression {
  return chain(cursor, predicate(cursor), (left) => {
    if (cursor.accept('IS')) {
      const negated = cursor.accept('NOT');
      const test =
        cursor.acceptOneOf('NULL', 'TRUE', 'FALSE', 'UNKNOWN') ?? cursor.fail('NULL, TRUE or FALSE');
      return { kind: 'is', operand: left, negated, test, ...cursor.from(left.start) };
    }
    if (!COMPARISONS.has(cursor.token.key)) return undefined;
    const operator = cursor.next().key.replace('!=', '<>') as ComparisonOperator;
    const word = cursor.peek(1).key === '(' ? cursor.acceptOneOf('ANY', 'SOME', 'ALL') : undefined;
    if (!word)
      return { kind: 'comparison', operator, left, right: predicate(cursor), ...cursor.from(left.start) };
    const quantifier = word === 'ALL' ? word : 'ANY';
    const query = subquery(cursor);
    return { kind: 'quantified', operand: left, operator, quantifier, query, ...cursor.from(left.start) };
  });
}

const PREDICATES = new Set(['IN', 'BETWEEN', 'LIKE', 'REGEXP', 'RLIKE']);

function predicate(cursor: Cursor): Expression {
  const operand = arithmetic(cursor);
  if (cursor.accept('SOUNDS', 'LIKE')) return binary(cursor, 'SOUNDS LIKE', operand, arithmetic(cursor));
  if (cursor.accept('MEMBER', 'OF')) return binary(cursor, 'MEMBER OF', operand, primary(cursor));
  const negated = cursor.at('NOT');
  if (!PREDICATES.has(cursor.peek(negated ? 1 : 0).key)) return operand;
  cursor.accept('NOT');
  const test = { operand, negated };

  if (cursor.accept('IN')) {
    if (atSubquery(cursor))
      return { kind: 'inQuery', ...test, query: subquery(cursor), ...cursor.from(operand.start) };
    const items = cursor.inParentheses(() => cursor.list(() => expression(cursor)));
    return { kind: 'inList', ...test, items, ...cursor.from(operand.start) };
  }
  if (cursor.accept('BETWEEN')) {
    const low = arithmetic(cursor);
    cursor.expect('AND');
    const high = cursor.nested(() => predicate(cursor));
    return { kind: 'between', ...test, low, high, ...cursor.from(operand.start) };
  }
  const operator = cursor.next().key === 'LIKE' ? 'LIKE' : 'REGEXP';
  const pattern = arithmetic(cursor);
  const escape = cursor.accept('ESCAPE') ? unary(cursor) : undefined;
  return { kind: 'like', ...test, operator, pattern, escape, ...cursor.from(operand.start) };
}

/** Higher binds tighter. */
export const ARITHMETIC_LEVELS: Readonly<Record<string, number | undefined>> = {
  '|': 1,
  '&': 2,
  '<<': 3,
  '>>': 3,
  '+': 4,
  '-': 4,
  '*': 5,
  '/': 5,
  '%': 5,
  DIV: 5,
  MOD: 5,
  '^': 6,
  '||': 7,
};

export function arithmetic(cursor: Cursor, loosest = 1): Expression {
  return chain(cursor, unary(cursor), (left) => {
    const { key } = cursor.token;
    const level = key === '||' && !cursor.mode.pipesAsConcat ? undefined : ARITHMETIC_LEVELS[key];
    if (level === undefined || level < loosest) return undefined;
    if (left.kind === 'interval') return intervalFirst(cursor, left);
    cursor.next();
    return binary(cursor, key.replace('MOD', '%') as BinaryOperator, left, arithmetic(cursor, level + 1));
  });
}

/** `INTERVAL n unit + date`, read as the DATE_ADD that it stands for. */
function intervalFirst(cursor: Cursor, interval: Expression): Expression {
  cursor.expect('+');
  // The server takes all that follows the plus for the date, comparisons included.
  const date = cursor.nested(() => comparison(cursor));
  const plain = { distinct: false, detail: '', orderBy: [] };
  return { kind: 'call', name: 'DATE_ADD', args: [date, interval], ...plain, ...cursor.from(interval.start) };
}

const NUMBERS = new Set(['integer', 'decimal', 'float']);

function unary(cursor: Cursor): Expression {
  const { start, key } = cursor.token;
  const not = key === '!' || (key === 'NOT' && cursor.mode.highNotPrecedence);
  if (!not && key !== '-' && key !== '+' && key !== '~' && key !== 'BINARY') return postfix(cursor);
  cursor.next();
  const operand = cursor.nested(() => unary(cursor));
  const span = cursor.from(start);
  if (not) return { kind: 'not', operand, ...span };
  const number = operand.kind === 'literal' && NUMBERS.has(operand.type) && !operand.parenthesized;
  if (key === '-' && number && !operand.value.startsWith('-'))
    return { ...operand, value: `-${operand.value}`, ...span };
  return { kind: 'unary', operator: key as '-' | '+' | '~' | 'BINARY', operand, ...span };
}

function postfix(cursor: Cursor): Expression {
  return chain(cursor, primary(cursor), (operand) => {
    const { key } = cursor.token;
    if (key !== '->' && key !== '->>' && key !== 'COLLATE') return undefined;
    cursor.next();
    if (key !== 'COLLATE') return binary(cursor, key, operand, primary(cursor));
    return { kind: 'collate', operand, collation: cursor.anyName().key, ...cursor.from(operand.start) };
  });
}

function binary(cursor: Cursor, operator: BinaryOperator, left: Expression, right: Expression): Expression {
  return { kind: 'binary', operator, left, right, ...cursor.from(left.start) };
}

/** Folds a left-associative run. Each step deepens the tree, so a run has a limit as nesting does. */
export function chain<Item>(cursor: Cursor, first: Item, extend: (left: Item) => Item | undefined): Item {
  let result = first;
  for (let length = 0; length <= LONGEST_CHAIN; length++) {
    const longer = extend(result);
    if (!longer) return result;
    result = longer;
  }
  throw new SqlError(
    {
      en: `The statement chains more than ${LONGEST_CHAIN} operators or joins.`,
      zh: `语句中连续的运算符或连接超过 ${LONGEST_CHAIN} 个。`,
    },
    cursor.token.start,
  );
}
