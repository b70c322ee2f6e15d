import { columnNamed, type Table } from '../../catalog/catalog.js';
import type { Facts } from '../../facts/facts.js';
import { parseExpression } from '../../sql/parse.js';
import { SqlError } from '../../sql/sql-error.js';
import type { Column as ColumnNode, ComparisonOperator, Expression, Node, Query } from '../../sql/tree.js';
import { conjuncts, descendants, unwrap } from '../../sql/walk.js';
import { fieldBehind, type Field } from './usage.js';

/** What a condition says about the values of a column. */
export interface Clue {
  readonly field: Field;
  /** `starts` is for a part of the value: the year of a date, or the first letters of a text. */
  readonly role: 'equals' | 'starts' | 'like' | 'from' | 'to';
  readonly value: string;
  /** The value is SQL that the server must work out, such as `NOW() - INTERVAL 7 DAY`. */
  readonly computed: boolean;
  /** It comes from a CHECK, so every row keeps it. */
  readonly binding: boolean;
}

export interface Clues {
  readonly values: Clue[];
  readonly joins: (readonly [Field, Field])[];
}

type Finder = (node: ColumnNode) => Field | undefined;

const MOST_LISTED = 200;
const KEEPS_VALUE = /^(LOWER|UPPER|LCASE|UCASE|[LR]?TRIM|COALESCE|IFNULL|ABS|ROUND|FLOOR|CEIL(ING)?)$/;
const KEEPS_START = /^(DATE|YEAR|DATE_FORMAT|LEFT|SUBSTR(ING)?|SUBSTRING_INDEX)$/;
const HARMLESS =
  /^(NOW|CUR(DATE|TIME)|(CURRENT|UTC|UNIX)_(DATE|TIME|TIMESTAMP)|SYSDATE|DATE|YEAR|TIMESTAMP(ADD)?|DATE_(ADD|SUB|FORMAT)|(ADD|SUB)DATE|LAST_DAY|STR_TO_DATE|FROM_UNIXTIME|CONCAT|LOWER|UPPER)$/;
const COMPUTABLE = new Set<Node['kind']>([
  'literal',
  'binary',
  'unary',
  'interval',
  'cast',
  'collate',
  'variable',
]);
const ROLES = {
  '=': 'equals',
  '<=>': 'equals',
  '<>': 'equals',
  '>': 'from',
  '>=': 'from',
  '<': 'to',
  '<=': 'to',
} as const;
const MIRRORED = { equals: 'equals', from: 'to', to: 'from' } as const;

/** The constants and joins in the statements and in the tables' CHECK constraints. */
export function cluesOf(statements: readonly Facts[], tables: readonly Table[]): Clues {
  const clues: Clues = { values: [], joins: [] };
  for (const facts of statements) {
    const find = (node: ColumnNode) => fieldBehind(facts.columnOf(node));
    facts.nodes.forEach(conditionReader(clues, facts.statement.text, find, false));
    for (const pair of facts.all('join').flatMap((join) => facts.sharedColumns(join))) {
      const [left, right] = pair.map((column) => fieldBehind(column));
      if (left && right) clues.joins.push([left, right]);
    }
  }
  for (const table of tables) {
    for (const check of table.checks) {
      const read = conditionReader(clues, check, ({ name }) => fieldOf(table, name.text), true);
      conjuncts(parsed(check)).forEach(read);
    }
  }
  return clues;
}

function fieldOf(table: Table, name: string): Field | undefined {
  const column = columnNamed(table, name);
  return column && { table, column };
}

function parsed(sql: string): Expression | undefined {
  try {
    return parseExpression(sql);
  } catch (error) {
    if (error instanceof SqlError) return undefined;
    throw error;
  }
}

/** The stored column inside an expression that passes its value, or the start of it, on. */
function subjectOf(
  node: Expression | undefined,
  find: Finder,
): { field: Field; partial?: boolean } | undefined {
  if (node?.kind === 'cast' || node?.kind === 'collate') {
    const inner = subjectOf(node.operand, find);
    return inner && { ...inner, partial: inner.partial || (node.kind === 'cast' && node.type === 'DATE') };
  }
  if (node?.kind === 'binary' && ['+', '-'].includes(node.operator)) return subjectOf(node.left, find);
  if (node?.kind === 'call') {
    const partial = KEEPS_START.test(node.name);
    const inner = partial || KEEPS_VALUE.test(node.name) ? subjectOf(node.args[0], find) : undefined;
    return inner && { ...inner, partial: inner.partial || partial };
  }
  const field = node?.kind === 'column' ? find(node) : undefined;
  if (!field?.column.generated) return field && { field };
  const { table, column } = field;
  const others = { ...table, columns: table.columns.filter((each) => each !== column) };
  const source = subjectOf(parsed(column.generated!.expression), ({ name }) => fieldOf(others, name.text));
  return source && { ...source, field: { table, column: source.field.column } };
}

function conditionReader(clues: Clues, text: string, find: Finder, binding: boolean) {
  function note(operand: Expression | undefined, role: Clue['role'], value: Expression): void {
    const computable = descendants(value).every((node) =>
      node.kind === 'call' ? HARMLESS.test(node.name) : COMPUTABLE.has(node.kind),
    );
    const subject = computable ? subjectOf(operand, find) : undefined;
    if (!subject || (value.kind === 'literal' && value.type === 'null')) return;
    const plain = value.kind === 'literal' && value.type !== 'hex' && value.type !== 'bit';
    clues.values.push({
      field: subject.field,
      role: subject.partial && role === 'equals' ? 'starts' : role,
      value: plain ? value.value : text.slice(value.start, value.end),
      computed: !plain,
      binding,
    });
  }

  function compare(left: Expression, operator: ComparisonOperator, right: Expression | undefined): void {
    if (!right || (binding && operator === '<>')) return;
    const role = ROLES[operator];
    if (left.kind === 'row' && right.kind === 'row') {
      const decisive = role === 'equals' ? left.items : left.items.slice(0, 1);
      return decisive.forEach((item, at) => compare(item, operator, right.items[at]));
    }
    note(left, role, right);
    note(right, MIRRORED[role], left);
    const [one, other] = [left, right].map((side) => subjectOf(side, find));
    if (one && other && role === 'equals' && !binding) clues.joins.push([one.field, other.field]);
  }

  return (node: Node): void => {
    if (node.kind === 'comparison') compare(node.left, node.operator, node.right);
    else if (node.kind === 'inQuery') compare(node.operand, '=', firstItemOf(node.query));
    else if (node.kind === 'quantified') compare(node.operand, node.operator, firstItemOf(node.query));
    else if (node.kind === 'call' && /^(DATE|TIMESTAMP)DIFF$/.test(node.name)) {
      const [one, other] = node.args.slice(-2);
      if (one && other)
        for (const [date, near] of [
          [one, other],
          [other, one],
        ])
          note(date, 'from', near!);
    } else if ('negated' in node && node.negated && binding) return;
    else if (node.kind === 'inList') {
      for (const item of node.items.slice(0, MOST_LISTED)) compare(node.operand, '=', item);
    } else if (node.kind === 'between') {
      note(node.operand, 'from', node.low);
      note(node.operand, 'to', node.high);
    } else if (node.kind === 'like' && node.operator === 'LIKE') note(node.operand, 'like', node.pattern);
  };
}

function firstItemOf(query: Query): Expression | undefined {
  const select = unwrap(query);
  const item = select.kind === 'select' ? select.items[0] : undefined;
  return item?.kind === 'selectItem' ? item.expression : undefined;
}
