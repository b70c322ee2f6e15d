import type { Catalog, Table, View } from '../catalog/catalog.js';
import type { Target } from '../engines/engine.js';
import { DEFAULT_MODE, type SqlMode } from '../sql/mode.js';
import { parseStatement } from '../sql/parse.js';
import { SqlError } from '../sql/sql-error.js';
import type * as tree from '../sql/tree.js';
import { childrenOf, contains, descendants, factorsOf, isBlock, isQuery, type NodeOf } from '../sql/walk.js';
import type { Problem } from './problems.js';
import { Resolver } from './resolver.js';
import type { Binding, Output, Source, SourceColumn } from './sources.js';
import type { SharedColumns } from './visible.js';

export interface Context {
  readonly catalog: Catalog;
  readonly target: Target;
  readonly mode?: SqlMode;
  /** The session's `time_zone`, when it is known. */
  readonly timeZone?: string;
}

/** Reads a statement against the catalog. Bad syntax throws a `SqlError`; names that do not resolve are `problems`. */
export function analyse(sql: string, context: Context): Facts {
  const views = { enclosing: [], read: { count: 0 } };
  const facts = new Facts(parseStatement(sql, context.mode), context, views);
  if (views.read.count <= MOST_VIEWS) return facts;
  throw new SqlError({
    en: `The statement reads views more than ${MOST_VIEWS} times, counting those inside other views.`,
    zh: `语句引用视图超过 ${MOST_VIEWS} 次（含视图内部的引用）。`,
  });
}

/** Each use of a view has facts of its own, and views that each read the one before twice double them. */
const MOST_VIEWS = 1000;

interface ViewReading {
  readonly enclosing: readonly View[];
  /** Shared by the whole statement. */
  readonly read: { count: number };
}

type Place =
  'select' | 'set' | 'on' | 'from' | 'with' | 'where' | 'groupBy' | 'having' | 'window' | 'orderBy' | 'limit';

interface Use {
  readonly node: tree.Node;
  readonly column: SourceColumn;
}

/** A statement's tree with its names resolved. The other files of this folder derive more from it. */
export class Facts {
  /** Every node, parents first. */
  readonly nodes: readonly tree.Node[];
  readonly #parents = new Map<tree.Node, tree.Node>();
  readonly #byKind = new Map<tree.Node['kind'], tree.Node[]>();
  readonly #names: Resolver;
  #uses?: Map<Source, Use[]>;

  constructor(
    readonly statement: tree.Statement,
    readonly context: Context,
    views: ViewReading = { enclosing: [], read: { count: 0 } },
  ) {
    this.nodes = descendants(statement.root);
    for (const node of this.nodes) {
      for (const child of childrenOf(node)) this.#parents.set(child, node);
      if (!this.#byKind.get(node.kind)?.push(node)) this.#byKind.set(node.kind, [node]);
    }
    this.#names = new Resolver(this, context.catalog, (view) => factsOfView(view, context, views));
    this.#names.resolve(statement.root);
  }

  get mode(): SqlMode {
    return this.context.mode ?? DEFAULT_MODE;
  }

  get problems(): readonly Problem[] {
    return this.#names.problems;
  }

  get sources(): Source[] {
    return [...this.#names.sources.values()];
  }

  /** The stored tables that the statement touches, through views too. */
  get tables(): Table[] {
    const behind = ({ table, view, body }: Source) => table ?? (view && body?.facts.tables) ?? [];
    return [...new Set(this.sources.flatMap(behind))];
  }

  get blocks(): tree.Block[] {
    return this.nodes.filter(isBlock);
  }

  /** The columns of the statement's result. None for a write. */
  get outputs(): readonly Output[] {
    const { root } = this.statement;
    return isQuery(root) ? this.outputsOf(root) : [];
  }

  all<Kind extends tree.Node['kind']>(kind: Kind): readonly NodeOf<Kind>[] {
    return (this.#byKind.get(kind) ?? []) as NodeOf<Kind>[];
  }

  /** As written. */
  text({ start, end }: tree.Span): string {
    return this.statement.text.slice(start, end);
  }

  parentOf(node: tree.Node): tree.Node | undefined {
    return this.#parents.get(node);
  }

  /** Nearest first. */
  ancestorsOf(node: tree.Node): tree.Node[] {
    const found = [];
    for (let next = this.parentOf(node); next; next = this.parentOf(next)) found.push(next);
    return found;
  }

  /** The nearest SELECT, UPDATE or DELETE around a node. */
  blockOf(node: tree.Node): tree.Block | undefined {
    let next = this.parentOf(node);
    while (next && !isBlock(next)) next = this.parentOf(next);
    return next;
  }

  /** Where a node stands in the nearest query or write around it. */
  placeOf(node: tree.Node): Place | undefined {
    const parent = this.parentOf(node);
    if (!parent) return undefined;
    if (parent.kind === 'join' && parent.on === node) return 'on';
    if (!isQuery(parent) && !isBlock(parent) && parent.kind !== 'insert') return this.placeOf(parent);
    if (isBlock(parent) && parent.where === node) return 'where';
    if (isBlock(parent) && parent.from === node) return 'from';
    if (parent.kind === 'select' && parent.having === node) return 'having';
    return PLACES[node.kind] ?? (parent.kind === 'select' ? 'groupBy' : undefined);
  }

  sourceOf(factor: tree.TableFactor): Source {
    return this.#names.sources.get(factor)!;
  }

  /** The sources of a FROM clause or a part of one, left to right. */
  sourcesOf(from: tree.From | undefined): Source[] {
    return factorsOf(from).map((factor) => this.sourceOf(factor));
  }

  outputsOf(query: tree.Query): readonly Output[] {
    return this.#names.outputs.get(query) ?? [];
  }

  sharedColumns(join: tree.Join): SharedColumns {
    return this.#names.shared.get(join) ?? [];
  }

  bindingOf(node: tree.Node): Binding | undefined {
    return this.#names.bindings.get(node);
  }

  /** The source column that a node is, directly or through an alias or position of its own SELECT. */
  columnOf(node: tree.Node): SourceColumn | undefined {
    const binding = this.bindingOf(node);
    return binding?.output && binding.query.kind !== 'select' ? undefined : binding?.column;
  }

  /** The select item's expression for an alias or a position, and any other expression itself. */
  meaningOf(expression: tree.Expression): tree.Expression {
    const binding = this.bindingOf(expression);
    return (binding?.output && binding.query.kind === 'select' && binding.output.expression) || expression;
  }

  /** The source columns that a node reads, in its subqueries and through aliases too. `*` is left out. */
  columnsIn(node: tree.Node): SourceColumn[] {
    return descendants(node).flatMap((each) => {
      const binding = this.bindingOf(each);
      if (!binding) return [];
      const computed = !binding.column && binding.output?.expression;
      return computed ? this.columnsIn(computed) : (binding.column ?? []);
    });
  }

  /** The sources outside a node that it reads. A subquery with any is correlated. */
  sourcesUsedBy(node: tree.Node): Source[] {
    return [...outerSources(this, node)];
  }

  /** Every read of a source's columns: by name, by `*`, or by USING. */
  usesOf(source: Source): Use[] {
    this.#uses ??= this.#usesBySource();
    return [...(this.#uses.get(source) ?? [])];
  }

  #usesBySource(): Map<Source, Use[]> {
    const uses = new Map(this.sources.map((source) => [source, [] as Use[]]));
    const note = (node: tree.Node, column?: SourceColumn) =>
      column && uses.get(column.source)!.push({ node, column });
    for (const [node, { column }] of this.#names.bindings) note(node, column);
    for (const { item, column } of this.all('select').flatMap((select) => this.outputsOf(select))) {
      if (item?.kind === 'star') note(item, column);
    }
    for (const [node, pairs] of this.#names.shared) for (const column of pairs.flat()) note(node, column);
    return uses;
  }
}

const outerSources = cached((facts, node: tree.Node) => {
  const used = new Set(facts.columnsIn(node).map(({ source }) => source));
  return [...used].filter((source) => !contains(node, source.node));
});

const PLACES: Partial<Record<tree.Node['kind'], Place>> = {
  selectItem: 'select',
  star: 'select',
  assignment: 'set',
  commonTable: 'with',
  window: 'window',
  orderItem: 'orderBy',
  limit: 'limit',
};

/** Undefined when the view cannot be read, which leaves its columns unknown. */
function factsOfView(view: View, context: Context, { enclosing, read }: ViewReading): Facts | undefined {
  if (enclosing.includes(view) || ++read.count > MOST_VIEWS) return undefined;
  try {
    const catalog = context.catalog.using(view.schema);
    const facts = new Facts(
      parseStatement(view.query, context.mode),
      { ...context, catalog },
      { enclosing: [...enclosing, view], read },
    );
    return facts.problems.length === 0 ? facts : undefined;
  } catch (error) {
    if (error instanceof SqlError) return undefined;
    throw error;
  }
}

/** Computes something once for each node of a statement. */
export function cached<Key extends object, Value>(compute: (facts: Facts, key: Key) => Value) {
  const values = new WeakMap<Facts, Map<Key, Value>>();
  return (facts: Facts, key: Key): Value => {
    const known = values.get(facts) ?? values.set(facts, new Map()).get(facts)!;
    if (!known.has(key)) known.set(key, compute(facts, key));
    return known.get(key)!;
  };
}
