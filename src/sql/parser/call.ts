import type { Call, Expression, Name, OrderItem, Window } from '../tree.js';
import { orderByClause } from './clauses.js';
import { spell, type Cursor } from './cursor.js';
import { arithmetic, expression } from './expression.js';
import { column } from './primary.js';

type Arguments = Pick<Call, 'args'> & Partial<Pick<Call, 'distinct' | 'detail' | 'orderBy'>>;

const PLAIN = { kind: 'call', args: [], distinct: false, detail: '', orderBy: [] } as const;

export function call(cursor: Cursor): Expression {
  const { start } = cursor.token;
  if (cursor.accept('NEXT', 'VALUE', 'FOR')) {
    return { ...PLAIN, name: 'NEXTVAL', detail: cursor.name().key, ...cursor.from(start) };
  }
  let name = cursor.anyName().text.toUpperCase();
  if (cursor.accept('.')) name += `.${cursor.anyName().text.toUpperCase()}`;
  if (!cursor.at('(')) return { ...PLAIN, name, ...cursor.from(start) };

  if (name === 'CAST' || name === 'CONVERT') {
    const cast = cursor.inParentheses(() => {
      const operand = expression(cursor);
      if (!cursor.at('USING') && !cursor.at('AT')) cursor.expect(name === 'CAST' ? 'AS' : ',');
      return { operand, type: spell(cursor.skipUntil()) };
    });
    return { kind: 'cast', ...cast, ...cursor.from(start) };
  }
  let parts = cursor.inParentheses(() => (SPECIAL_FORMS.get(name) ?? ordinaryArguments)(cursor));
  if (name === 'MATCH') parts = against(cursor, parts.args);
  if (name === 'NTH_VALUE') cursor.accept('FROM', 'FIRST');
  cursor.accept('RESPECT', 'NULLS');
  const over = cursor.accept('OVER') ? window(cursor) : undefined;
  return { ...PLAIN, name, ...parts, over, ...cursor.from(start) };
}

function ordinaryArguments(cursor: Cursor): Arguments {
  const distinct = cursor.acceptOneOf('DISTINCT', 'ALL') === 'DISTINCT';
  if (cursor.accept('*') || cursor.at(')')) return { args: [], distinct };
  const args = cursor.list(() => expression(cursor));
  const orderBy = orderByClause(cursor);
  const options = ['SEPARATOR', 'USING', 'RETURNING', 'AS', 'LIMIT', 'DEFAULT', 'NULL', 'ERROR'];
  return {
    args,
    distinct,
    orderBy,
    detail: options.includes(cursor.token.key) ? spell(cursor.skipUntil()) : '',
  };
}

/** Arguments that the words FROM, FOR or IN may separate. */
function separatedArguments(cursor: Cursor, first: Expression): Expression[] {
  const args = [first];
  while (cursor.acceptOneOf(',', 'FROM', 'FOR', 'IN')) args.push(expression(cursor));
  return args;
}

function unitFirst(cursor: Cursor): Arguments {
  const detail = cursor.next().key;
  if (!cursor.accept('FROM')) cursor.expect(',');
  return { detail, args: cursor.list(() => expression(cursor)) };
}

function trimArguments(cursor: Cursor): Arguments {
  const detail = cursor.acceptOneOf('BOTH', 'LEADING', 'TRAILING') ?? '';
  cursor.accept('FROM');
  return { detail, args: separatedArguments(cursor, expression(cursor)) };
}

const substring = (cursor: Cursor) => ({ args: separatedArguments(cursor, expression(cursor)) });

const SPECIAL_FORMS = new Map<string, (cursor: Cursor) => Arguments>([
  ['EXTRACT', unitFirst],
  ['TIMESTAMPADD', unitFirst],
  ['TIMESTAMPDIFF', unitFirst],
  ['GET_FORMAT', unitFirst],
  ['TRIM', trimArguments],
  ['SUBSTRING', substring],
  ['SUBSTR', substring],
  ['MID', substring],
  ['POSITION', (cursor) => ({ args: separatedArguments(cursor, arithmetic(cursor)) })],
]);

/** `MATCH a, b AGAINST (…)` */
export function bareMatch(cursor: Cursor): Call {
  const { start } = cursor.next();
  const columns = cursor.list(() => column(cursor));
  return { ...PLAIN, name: 'MATCH', ...against(cursor, columns), ...cursor.from(start) };
}

/** The search text becomes MATCH's last argument. */
function against(cursor: Cursor, columns: readonly Expression[]): Arguments {
  cursor.expect('AGAINST');
  return cursor.inParentheses(() => ({
    args: [...columns, arithmetic(cursor)],
    detail: spell(cursor.skipUntil()),
  }));
}

export function window(cursor: Cursor, name?: Name): Window {
  const start = name?.start ?? cursor.token.start;
  if (!cursor.at('(')) {
    return {
      kind: 'window',
      base: cursor.name(),
      partitionBy: [],
      orderBy: [],
      frame: '',
      ...cursor.from(start),
    };
  }
  const parts = cursor.inParentheses(() => {
    const base = cursor.atName() && !cursor.at('ROWS') ? cursor.name() : undefined;
    const partitionBy = cursor.accept('PARTITION', 'BY') ? cursor.list(() => expression(cursor)) : [];
    const orderBy: OrderItem[] = orderByClause(cursor);
    if (!['ROWS', 'RANGE', ')'].includes(cursor.token.key)) cursor.fail('")"');
    return { base, partitionBy, orderBy, frame: spell(cursor.skipUntil(':')) };
  });
  return { kind: 'window', name, ...parts, ...cursor.from(start) };
}
