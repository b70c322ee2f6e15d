import { applyEdits, type TextEdit } from '../../sql/edits.js';
import type { Expression, Query, Select, SelectItem, Statement } from '../../sql/tree.js';
import { ownNodes } from '../../sql/walk.js';

/** Where the keyed query has the value of one sort key. */
export type SortKey =
  /** The nth pair of columns, value and collation, added after the statement's own. */
  { readonly added: number } | { readonly position: number } | { readonly name: string };

/** The statement from its first row, with its sort keys in the result. */
export interface KeyedQuery {
  readonly keys: readonly SortKey[];
  readonly sql: (rows: number) => string;
}

/** How far a query fixes which rows come back, and in what order. */
export interface Ordering {
  readonly sorted: boolean;
  readonly offset: number;
  /** Infinity with no LIMIT. */
  readonly count: number;
  /** To be tried in order, until the server takes one. Empty when the keys cannot be read. */
  readonly keyedQueries: readonly KeyedQuery[];
}

export function orderingOf({ text }: Statement, root: Query): Ordering {
  const query = deciding(root);
  const { limit, orderBy } = query;
  const sortedInside = orderBy.length === 0 && isSorted(query);
  const forms = (sortedInside ? [] : [false, true]).flatMap((byOutput): KeyedQuery[] => {
    const added: string[] = [];
    const keys = orderBy.flatMap(({ expression }) => keyOf(text, query, expression, byOutput, added) ?? []);
    if (keys.length < orderBy.length) return [];
    const columns = added.map(
      (key, at) => `, ${key} AS sort_key_${at}_, COLLATION(${key}) AS sort_rule_${at}_`,
    );
    const end = query.kind === 'select' ? query.items.at(-1)!.end : 0;
    const sql = (rows: number) => {
      const widened = limit ? [{ ...limit, text: Number.isSafeInteger(rows) ? `LIMIT ${rows}` : '' }] : [];
      return applyEdits(text, [{ start: end, end, text: columns.join('') }, ...widened]);
    };
    return [{ keys, sql }];
  });
  const number = (part: Expression | undefined, absent: number) =>
    part?.kind === 'literal' ? Number(part.value) : absent;
  return {
    sorted: isSorted(query),
    offset: number(limit?.offset, 0),
    count: number(limit?.count, Infinity),
    keyedQueries: forms,
  };
}

/** The query whose ORDER BY and LIMIT apply to the result. */
function deciding(query: Query): Query {
  return query.kind === 'parenthesized' && query.orderBy.length === 0 && !query.limit
    ? deciding(query.query)
    : query;
}

function isSorted(query: Query): boolean {
  return query.orderBy.length > 0 || (query.kind === 'parenthesized' && isSorted(query.query));
}

/** The select item that a position or a bare name in ORDER BY or GROUP BY stands for. */
export function itemNamedBy(select: Select, key: Expression): SelectItem | undefined {
  if (key.kind === 'literal' && key.type === 'integer') {
    const upTo = select.items.slice(0, Number(key.value));
    return upTo.every((item) => item.kind === 'selectItem') ? upTo.at(-1) : undefined;
  }
  if (key.kind !== 'column' || key.table) return undefined;
  const items = select.items.filter((item) => item.kind === 'selectItem');
  return (
    items.find(({ alias }) => alias?.key === key.name.key) ??
    items.find(
      ({ alias, expression }) =>
        !alias && expression.kind === 'column' && expression.name.key === key.name.key,
    )
  );
}

/**
 * A name in a sort key may be a table's column or one of the result. Only the server can tell, so the first
 * form takes it for the table's and the second, `byOutput`, for the result's.
 */
function keyOf(
  text: string,
  query: Query,
  key: Expression,
  byOutput: boolean,
  added: string[],
): SortKey | undefined {
  const add = (expression: Expression, edits: TextEdit[] = []) => ({
    added: added.push(applyEdits(text, edits, expression)) - 1,
  });
  const select = query.kind === 'select' ? query : undefined;
  const item = select && itemNamedBy(select, key);
  if (item) return add(item.expression);
  if (key.kind === 'literal' && key.type === 'integer') return { position: Number(key.value) - 1 };
  if (key.kind === 'column' && !key.table && (byOutput || !select)) return { name: key.name.key };
  if (!select) return undefined;
  const aliases = (byOutput ? ownNodes(key) : []).flatMap((node) => {
    const named = node.kind === 'column' ? itemNamedBy(select, node)?.expression : undefined;
    return named
      ? [{ start: node.start, end: node.end, text: `(${text.slice(named.start, named.end)})` }]
      : [];
  });
  return add(key, aliases);
}
