import type { RawRow, ResultColumn } from '../../database/columns.js';
import { applyEdits, type TextEdit } from '../../sql/edits.js';
import type { Node, Query, Select, Span, Statement } from '../../sql/tree.js';
import { descendants, findAll, ownNodes } from '../../sql/walk.js';
import { itemNamedBy } from './ordering.js';
import { RowHasher } from './row-hash.js';

/**
 * Where a collation holds 'a' and 'A' equal, GROUP BY, DISTINCT, UNION, MIN and MAX may show either.
 * This is the statement with its groups split by spelling, so that it shows every one that it may.
 */
export interface SplitQuery {
  readonly sql: string;
  /** Splitting a subquery's groups changes what filters around it let through, so a spelling may be missed. */
  readonly complete: boolean;
}

/** Undefined when nothing in the statement picks one spelling of several. */
export function splitQueryOf({ text }: Statement, root: Query): SplitQuery | undefined {
  const conditions = new Set<Node | undefined>([
    ...findAll(root, 'select').flatMap(({ where, having, orderBy }) => [where, having, ...orderBy]),
    ...findAll(root, 'join').map(({ on }) => on),
  ]);
  const feeding = descendants(root, (node) => !conditions.has(node));
  const outermost = new Set(
    descendants(root, ({ kind }) => kind === 'setOperation' || kind === 'parenthesized'),
  );
  const splits = feeding
    .map((node) => ({ node, edits: splitEdits(text, node) }))
    .filter(({ edits }) => edits.length > 0);
  if (splits.length === 0) return undefined;
  const filters = feeding.flatMap((node) =>
    'clauses' in node ? [node.clauses.having, node.clauses.limit] : [],
  );
  const edits = [
    ...splits.flatMap((split) => split.edits),
    ...filters.flatMap((span) => (span ? put(span, '') : [])),
  ];
  return { sql: applyEdits(text, edits), complete: splits.every(({ node }) => outermost.has(node)) };
}

const put = ({ start, end }: Span, text: string): TextEdit => ({ start, end, text });

function splitEdits(text: string, node: Node): TextEdit[] {
  if (node.kind === 'setOperation' && !node.all)
    return node.keywords.map((keyword) => put(keyword, 'UNION ALL'));
  if (node.kind !== 'select') return [];
  const distinct = node.modifiers
    .filter(({ key }) => key.startsWith('distinct'))
    .map((word) => put(word, ''));
  return [...distinct, ...groupEdits(text, node)];
}

function groupEdits(text: string, select: Select): TextEdit[] {
  const extremes = select.items
    .flatMap(ownNodes)
    .flatMap((node) =>
      node.kind === 'call' && /^(MIN|MAX)$/.test(node.name) && !node.over ? node.args : [],
    );
  const keys = [...select.groupBy.map((key) => itemNamedBy(select, key)?.expression ?? key), ...extremes];
  const bytes = keys.map(({ start, end }) => `HEX(${text.slice(start, end)})`).join(', ');
  const [first] = select.groupBy;
  if (first) return [{ start: first.start, end: first.start, text: `${bytes}, ` }];
  const { end } = select.clauses.where ?? select.clauses.from ?? select.clauses.head;
  return bytes ? [{ start: end, end, text: ` GROUP BY ${bytes}` }] : [];
}

const MOST_SPELLINGS = 1_000_000;

/** The texts in a result that the original has not yet been seen to give. */
export class UnseenSpellings {
  readonly #keys = new Set<number>();
  readonly #hasher = new RowHasher([{ name: '', kind: 'binary' }], { numbersByValue: false });
  #positions: number[] | undefined;
  /** There were too many to keep. */
  overflowed = false;

  get size(): number {
    return this.#keys.size;
  }

  add(row: RawRow, columns: readonly ResultColumn[]): void {
    this.#positions ??= columns.flatMap(({ kind }, position) => (kind === 'text' ? position : []));
    this.overflowed ||= this.#keys.size > MOST_SPELLINGS;
    if (!this.overflowed) for (const position of this.#positions) this.#keys.add(this.#keyOf(row, position));
  }

  readonly seen = (row: RawRow): void => {
    for (const position of this.#positions ?? []) this.#keys.delete(this.#keyOf(row, position));
  };

  #keyOf(row: RawRow, position: number): number {
    this.#hasher.hash([row[position] ?? null]);
    return this.#hasher.high * 2 ** 20 + ((this.#hasher.low + position) % 2 ** 20);
  }
}
