import type { Facts } from '../facts/facts.js';
import type { TextEdit } from '../sql/edits.js';
import {
  CLAUSES,
  type Block,
  type Expression,
  type Join,
  type Node,
  type Query,
  type Span,
} from '../sql/tree.js';
import { conjuncts, contains, findAll, isExpression } from '../sql/walk.js';
import { allOf, columnSql, edited, fitted, sourceSql, sqlOf } from './text.js';

export const insertAt = (offset: number, text: string): TextEdit => ({ start: offset, end: offset, text });

export const replaceSpan = ({ start, end }: Span, text: string): TextEdit => ({ start, end, text });

/** An expression gets the parentheses that its place needs. */
export function replace(facts: Facts, node: Node, sql: string): TextEdit {
  return replaceSpan(node, isExpression(node) ? fitted(facts, node, sql) : sql);
}

/** Removes a span and the blanks before it. */
export function remove({ statement: { text } }: Facts, { start, end }: Span): TextEdit {
  const blanks = /\s*$/.exec(text.slice(Math.max(0, start - 200), start))![0].length;
  // A line comment needs its line break.
  const afterComment = /(--|#)[^\r\n]*$/.test(text.slice(Math.max(0, start - blanks - 1000), start - blanks));
  return { start: afterComment ? start : start - blanks, end, text: '' };
}

/** Removes some items of a list, with their commas or ANDs. At least one must stay. */
export function removeItems(items: readonly Span[], removed: (item: Span) => boolean): TextEdit[] {
  const first = items.findIndex((item) => !removed(item));
  return items.flatMap((item, position) => {
    if (!removed(item)) return [];
    const span =
      position < first
        ? { start: item.start, end: items[position + 1]!.start }
        : { start: items[position - 1]!.end, end: item.end };
    return { ...span, text: '' };
  });
}

const KEYWORDS = {
  from: 'FROM',
  where: 'WHERE',
  groupBy: 'GROUP BY',
  having: 'HAVING',
  orderBy: 'ORDER BY',
  limit: 'LIMIT',
};

/** A space, or a line break and indent where the query puts its clauses on lines of their own. */
export function gapIn(facts: Facts, { clauses }: Query | Block): string {
  const { start } = clauses.where ?? clauses.from ?? clauses.orderBy ?? clauses.head;
  return /\r?\n[ \t]*$/.exec(facts.statement.text.slice(Math.max(0, start - 200), start))?.[0] ?? ' ';
}

/** Sets a clause to `body`, or with no body removes it. To add several, list them in SQL's order. */
export function setClause(
  facts: Facts,
  query: Query | Block,
  clause: keyof typeof KEYWORDS,
  body?: string,
): TextEdit[] {
  const present = query.clauses[clause];
  if (!body) return present ? [remove(facts, present)] : [];
  const sql = `${KEYWORDS[clause]} ${body}`;
  if (present) return [replaceSpan(present, sql)];
  const before = CLAUSES.slice(0, CLAUSES.indexOf(clause)).findLast((each) => query.clauses[each])!;
  return [insertAt(query.clauses[before]!.end, gapIn(facts, query) + sql)];
}

interface TermChanges {
  /** Members of `conjuncts` of the condition. */
  readonly remove?: readonly Expression[];
  readonly add?: readonly string[];
}

/** Takes ANDed terms out of WHERE or HAVING and puts others in. Call it once for a clause. */
export function changeTerms(
  facts: Facts,
  block: Block,
  changes: TermChanges,
  clause: 'where' | 'having' = 'where',
): TextEdit[] {
  const condition = clause === 'where' ? block.where : block.kind === 'select' ? block.having : undefined;
  return (
    keepingSome(facts, condition, changes) ?? setClause(facts, block, clause, allOf(facts, changes.add ?? []))
  );
}

/** The same for the ON of a join. A join written with a comma, USING or NATURAL has none to change. */
export function changeOn(facts: Facts, join: Join, changes: TermChanges): TextEdit[] {
  const sql = allOf(facts, changes.add ?? []) || 'TRUE';
  if (!join.on) return [insertAt(join.right.end, ` ON ${sql}`)];
  return keepingSome(facts, join.on, changes) ?? [replaceSpan(join.on, sql)];
}

/** Undefined when no term of the condition stays. */
function keepingSome(
  facts: Facts,
  condition: Expression | undefined,
  { remove = [], add = [] }: TermChanges,
) {
  const gone = (term: Span) => conjuncts(term as Expression).every((each) => remove.includes(each));
  if (!condition || gone(condition)) return undefined;
  const prune = (node: Expression): TextEdit[] =>
    node.kind === 'and'
      ? [...removeItems(node.terms, gone), ...node.terms.filter((term) => !gone(term)).flatMap(prune)]
      : [];
  if (add.length === 0) return prune(condition);
  const loose =
    !condition.parenthesized &&
    (condition.kind === 'or' || (condition.kind === 'binary' && condition.operator === 'XOR'));
  const added = allOf(facts, ['1', ...add]).slice(1);
  return [
    ...(loose ? [insertAt(condition.start, '(')] : []),
    ...prune(condition),
    insertAt(condition.end, (loose ? ')' : '') + added),
  ];
}

/** Spells a bare `*` as `a.*, b.*`, so that a table can be added without adding columns. */
export function keepStars(facts: Facts, block: Block): TextEdit[] {
  if (block.kind !== 'select') return [];
  const merges =
    block.from && findAll(block.from, 'join').some((join) => facts.sharedColumns(join).length > 0);
  return block.items.flatMap((item) => {
    if (item.kind !== 'star' || item.table) return [];
    const columns = facts
      .outputsOf(block)
      .flatMap((output) => (output.item === item ? columnSql(facts, output.column!) : []));
    const tables = facts.sourcesOf(block.from).map((source) => `${sourceSql(facts, source)}.*`);
    return replaceSpan(item, (merges ? columns : tables).join(', '));
  });
}

/** Qualifies the bare column names under a node. */
export function qualifyColumns(facts: Facts, node: Node): TextEdit[] {
  const bare = findAll(node, 'column').filter(
    (column) => !column.table && facts.columnOf(column) && !facts.bindingOf(column)!.output,
  );
  return bare.map((column) => replaceSpan(column, sqlOf(facts, column)));
}

/** Appends `JOIN … ON …` to a FROM clause. List it before other edits that insert at the clause's end. */
export function addJoin(facts: Facts, block: Block, join: string): TextEdit[] {
  const from = block.from!;
  // JOIN binds tighter than a comma, and its ON must see every table.
  const commas = from.kind === 'join' && from.style === 'comma' && !from.parenthesized;
  const outer = findAll(block, 'column').filter(
    (column) => !contains(block, facts.columnOf(column)?.source.node ?? column),
  );
  return [
    ...keepStars(facts, block),
    ...outer.flatMap((column) => qualifyColumns(facts, column)),
    ...(commas ? [insertAt(from.start, '(')] : []),
    insertAt(from.end, (commas ? ')' : '') + gapIn(facts, block) + join),
  ];
}

/** Adds to a block's optimizer hint comment, or starts one. */
export function addHint(facts: Facts, { hint, keyword }: Block, text: string): TextEdit {
  if (!hint) return insertAt(keyword.end, ` /*+ ${text} */`);
  return replaceSpan(hint, edited(facts, hint, [insertAt(hint.end - 2, ` ${text} `)]));
}
