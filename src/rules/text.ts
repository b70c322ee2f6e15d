import type { Facts } from '../facts/facts.js';
import type { Source, SourceColumn } from '../facts/sources.js';
import { applyEdits, type TextEdit } from '../sql/edits.js';
import { parseExpression } from '../sql/parse.js';
import { ARITHMETIC_LEVELS } from '../sql/parser/expression.js';
import { quoteName } from '../sql/quote.js';
import type { Expression, Node, Span } from '../sql/tree.js';
import { contains, descendants, isQuery } from '../sql/walk.js';

const LEVELS = { or: 1, xor: 2, and: 3, not: 4, comparison: 5, predicate: 6, unary: 14, atom: 16 } as const;

/** How tightly an expression's outermost operator binds. Higher is tighter. */
function levelOf(node: Expression): number {
  switch (node.kind) {
    case 'or':
    case 'and':
    case 'not':
    case 'unary':
      return LEVELS[node.kind];
    case 'comparison':
    case 'is':
    case 'quantified':
      return LEVELS.comparison;
    case 'between':
    case 'inList':
    case 'inQuery':
    case 'like':
      return LEVELS.predicate;
    case 'binary':
      if (node.operator.startsWith('->')) return LEVELS.atom;
      return node.operator === 'XOR'
        ? LEVELS.xor
        : LEVELS.predicate + (ARITHMETIC_LEVELS[node.operator] ?? 0);
    case 'collate':
      return LEVELS.atom - 1;
    case 'call':
      // `INTERVAL n unit + date` takes in any comparison that follows it.
      return node.args[1]?.start === node.start ? LEVELS.not : LEVELS.atom;
    default:
      return LEVELS.atom;
  }
}

function atLeast(facts: Facts, level: number, sql: string): string {
  const parsed = parseExpression(sql, facts.mode);
  return parsed.parenthesized || levelOf(parsed) >= level ? sql : `(${sql})`;
}

/** An expression's SQL, in parentheses if it needs them to stand where `place` does. */
export function fitted(facts: Facts, place: Node, sql: string): string {
  const parent = facts.parentOf(place);
  switch (parent?.kind) {
    case 'and':
    case 'or':
      return atLeast(facts, LEVELS[parent.kind], sql);
    case 'not':
      return atLeast(
        facts,
        facts.mode.highNotPrecedence || facts.text(parent).includes('!') ? LEVELS.atom : LEVELS.not,
        sql,
      );
    case 'comparison':
    case 'is':
    case 'quantified':
    case 'between':
    case 'inList':
    case 'inQuery':
      return comparand(facts, sql);
    case 'binary':
    case 'unary':
    case 'collate':
    case 'like':
    case 'interval':
      return operand(facts, sql);
    default:
      return sql;
  }
}

/** SQL that is safe beside any operator. */
export const operand = (facts: Facts, sql: string): string => atLeast(facts, LEVELS.atom, sql);

/** SQL that is safe beside `=`, IS, IN or BETWEEN. */
export const comparand = (facts: Facts, sql: string): string => atLeast(facts, LEVELS.predicate + 1, sql);

export const allOf = (facts: Facts, terms: readonly string[]): string =>
  terms.length === 1 ? terms[0]! : terms.map((term) => atLeast(facts, LEVELS.and, term)).join(' AND ');

export const anyOf = (facts: Facts, terms: readonly string[]): string =>
  terms.length === 1 ? terms[0]! : terms.map((term) => atLeast(facts, LEVELS.not, term)).join(' OR ');

/** The edits that are not inside a wider one. Of two with the same span, the first is kept. */
export function outermost(edits: readonly TextEdit[]): TextEdit[] {
  const insertsFirst = (edit: TextEdit) => (edit.start === edit.end ? Infinity : edit.end);
  const sorted = edits.toSorted((a, b) => a.start - b.start || insertsFirst(b) - insertsFirst(a) || 0);
  let cover: TextEdit | undefined;
  return sorted.filter((edit) => {
    if (cover && edit.start < cover.end && contains(cover, edit)) return false;
    if (edit.start < edit.end) cover = edit;
    return true;
  });
}

/** The text of a span with the edits that fall inside it. */
export function edited(facts: Facts, span: Span, edits: readonly TextEdit[]): string {
  return applyEdits(facts.statement.text, outermost(edits.filter((edit) => contains(span, edit))), span);
}

export const sourceSql = (facts: Facts, { name }: Source): string => facts.text(name);

export const columnSql = (facts: Facts, column: SourceColumn): string =>
  `${sourceSql(facts, column.source)}.${quoteName(column.name)}`;

/** Other SQL for a node, or undefined to keep it. */
type Substitute = (node: Node) => string | undefined;

/**
 * A node's SQL, fit to stand in another clause or query: columns are qualified, and aliases and positions are
 * spelled out. Check with `isNameTaken` that no table there hides one of its own.
 */
export function sqlOf(facts: Facts, root: Node, substitute?: Substitute): string {
  const edits: TextEdit[] = [];
  descendants(root, (node) => {
    const sql = substitute?.(node) ?? spelledOut(facts, root, node, substitute);
    if (sql !== undefined)
      edits.push({
        start: node.start,
        end: node.end,
        text: node === root || isQuery(node) ? sql : fitted(facts, node, sql),
      });
    return sql === undefined;
  });
  return edited(facts, root, edits);
}

function spelledOut(facts: Facts, root: Node, node: Node, substitute?: Substitute): string | undefined {
  const binding = facts.bindingOf(node);
  if (!binding || (binding.output && contains(root, binding.query))) return undefined;
  if (binding.output && binding.query.kind !== 'select') return undefined;
  if (binding.output?.expression) return sqlOf(facts, binding.output.expression, substitute);
  if (node.kind !== 'column') return columnSql(facts, binding.column!);
  return node.table ? undefined : `${sourceSql(facts, binding.column!.source)}.${facts.text(node.name)}`;
}

/** Whether a table inside `within`, other than `source` itself, has the name of `source`. */
export function isNameTaken(facts: Facts, source: Source, within: Span): boolean {
  return facts.sources.some(
    (each) => each !== source && each.name.key === source.name.key && contains(within, each.node),
  );
}

/** Makes names that the statement does not use and that none of its tables has as a column: `totals`, `totals2`. */
export function nameMaker(facts: Facts): (base: string) => string {
  const taken = new Set(facts.statement.text.toLowerCase().match(/[\p{L}\d_$]+/gu));
  for (const { columns } of facts.sources) for (const { name } of columns) taken.add(name.toLowerCase());
  return (wanted) => {
    const base = wanted.replace(/[^\p{L}\d_]+/gu, '_').slice(0, 56);
    let name = base;
    for (let suffix = 2; taken.has(name.toLowerCase()); suffix++) name = `${base}${suffix}`;
    taken.add(name.toLowerCase());
    return quoteName(name);
  };
}
