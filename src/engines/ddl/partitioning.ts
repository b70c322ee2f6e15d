import type { Placement, ShardedLayout } from '../layout.js';
import { after, inside, keywordOf, splitAt, valueOf, type Term, type Terms } from './terms.js';

interface Partitioning {
  /** `HASH`, `LINEAR KEY`, `RANGE COLUMNS` and so on. */
  readonly method: string;
  /** Empty for `KEY ()`, which means the primary key. */
  readonly keys: readonly string[];
  /** The rows are split by an expression of the keys. */
  readonly computed: boolean;
  readonly count?: number;
  readonly definitions: readonly Terms[];
  /** The same for two tables that send equal keys to partitions in the same position. */
  readonly shape: string;
  readonly secondLevelKeys?: readonly string[];
}

const NOT_COLUMNS = new Set(['DIV', 'MOD', 'FROM', 'AS', 'INTERVAL']);
const NEXT_CLAUSES = /^(TDSQL_\w+|SHARDKEY|[TD]BPARTITION)$/;

/** Reads `phrase method (keys) [PARTITIONS n] [SUBPARTITION BY …] [(definitions)]` in a table's options. */
export function partitioningAfter(options: Terms, phrase: string): Partitioning | undefined {
  const clause = untilNextClause(after(options, phrase) ?? []);
  const keysAt = clause.findIndex((term) => term.kind === 'group');
  if (keysAt < 0) return undefined;
  const method = clause.slice(0, keysAt).map(valueOf).join(' ').toUpperCase();
  const expression = inside(clause[keysAt]);
  const rest = clause.slice(keysAt + 1);
  const definitions = rest.map((term) => splitAt(inside(term))).find(([first = []]) => isDefinition(first));
  const count = definitions?.length ?? (Number(valueOf(after(rest, 'PARTITIONS')?.[0])) || undefined);
  const keys = columnsIn(expression);
  return {
    method,
    keys,
    computed: splitAt(expression).some((part) => part.length > 1),
    count,
    definitions: definitions ?? [],
    shape: [`${method}(${outline(expression, keys)})`, count, ...(definitions ?? []).flatMap(valuesIn)].join(
      ' ',
    ),
    secondLevelKeys: partitioningAfter(rest, 'SUBPARTITION BY')?.keys,
  };
}

function untilNextClause(terms: Terms): Terms {
  const end = terms.findIndex(
    (term, at) =>
      NEXT_CLAUSES.test(keywordOf(term) ?? '') ||
      (keywordOf(term) === 'PARTITION' && keywordOf(terms[at + 1]) === 'BY'),
  );
  return end < 0 ? terms : terms.slice(0, end);
}

function isDefinition(terms: Terms): boolean {
  return keywordOf(terms[0]) === 'PARTITION' || keywordOf(terms[1]) === 'VALUES';
}

/** The columns that an expression names. */
export function columnsIn(expression: Terms): string[] {
  const names = expression.flatMap((term, at): string[] => {
    if (term.kind === 'group') return columnsIn(term.terms);
    const next = expression[at + 1];
    const isFunctionOrUnit = next?.kind === 'group' || keywordOf(next) === 'FROM';
    const isWord = term.kind === 'word' && !isFunctionOrUnit && !NOT_COLUMNS.has(term.text.toUpperCase());
    return term.kind === 'name' || isWord ? [term.text] : [];
  });
  return [...new Set(names)];
}

/** An expression with `?` for its columns. */
function outline(expression: Terms, keys: readonly string[] = []): string {
  const textOf = (term: Term): string =>
    term.kind === 'group' ? `(${outline(term.terms, keys)})` : keys.includes(term.text) ? '?' : term.text;
  return expression.map(textOf).join('');
}

/** The bound of a RANGE partition, or the members of a LIST partition. */
function valuesIn(definition: Terms): string[] {
  const [values] = after(definition, 'LESS THAN') ?? after(definition, 'VALUES IN') ?? [];
  if (!values) return [];
  return values.kind === 'group' ? splitAt(values.terms).map((value) => outline(value)) : [values.text];
}

/** The layout of a table whose partitions are its shards. */
export function layoutOfPartitions(partitioning: Partitioning, definitions: readonly Terms[]): ShardedLayout {
  return {
    kind: 'sharded',
    keys: partitioning.keys.length > 0 ? partitioning.keys : primaryKeyOf(definitions),
    explicit: false,
    placement: placementOf(partitioning),
    shardCount: partitioning.count,
    secondLevelKeys: partitioning.secondLevelKeys,
  };
}

function placementOf({ method, keys, computed, definitions }: Partitioning): Placement {
  const plain = keys.length === 1 && !computed;
  const values = definitions.map(valuesIn);
  if (method === 'HASH' && plain) return { kind: 'modulo' };
  // A DEFAULT partition has no values.
  if (method.startsWith('LIST') && plain && values.every((list) => list.length > 0) && values.length > 0)
    return { kind: 'list', values };
  if (!method.startsWith('RANGE')) return { kind: 'hash' };
  if (!plain || values.length === 0) return { kind: 'ordered' };
  return { kind: 'range', bounds: values.map(([bound = '']) => (/^maxvalue$/i.test(bound) ? null : bound)) };
}

function primaryKeyOf(definitions: readonly Terms[]): string[] {
  const definition = definitions.find((terms) => after(terms, 'PRIMARY KEY')) ?? [];
  const isConstraint = /^(PRIMARY|CONSTRAINT)$/.test(keywordOf(definition[0]) ?? '');
  const parts = isConstraint
    ? splitAt(inside(definition.find((term) => term.kind === 'group')))
    : [definition];
  return parts.flatMap(([column]) => valueOf(column) ?? []);
}
