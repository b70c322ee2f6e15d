import { sameName, type Catalog, type View } from '../catalog/catalog.js';
import type * as tree from '../sql/tree.js';
import { childrenOf, factorsOf, isQuery } from '../sql/walk.js';
import type { Facts } from './facts.js';
import { isAggregate } from './functions.js';
import { lookUp, sourcesCalled, type Scope } from './lookup.js';
import { outputName } from './output-name.js';
import { PROBLEMS, type Problem } from './problems.js';
import type { Binding, Output, Source, SourceColumn } from './sources.js';
import { beside, joined, NOTHING, type SharedColumns, type Visible } from './visible.js';

const TOP: Scope = { visible: NOTHING, commons: [] };

/** Ties each name of a statement to what it stands for, by MySQL's rules. */
export class Resolver {
  readonly sources = new Map<tree.TableFactor, Source>();
  readonly bindings = new Map<tree.Node, Binding>();
  readonly outputs = new Map<tree.Query, readonly Output[]>();
  readonly shared = new Map<tree.Join, SharedColumns>();
  readonly problems: Problem[] = [];
  /** Queries with a `*` over a table whose columns are unknown. */
  readonly #open = new Set<tree.Query>();

  constructor(
    private readonly facts: Facts,
    private readonly catalog: Catalog,
    private readonly factsOfView: (view: View) => Facts | undefined,
  ) {}

  resolve(root: tree.Root): void {
    if (root.kind === 'insert') return this.#insert(root);
    if (isQuery(root)) return void this.#query(root, TOP);
    const scope = this.#from(root, this.#with(root, TOP));
    const assignments = root.kind === 'update' ? root.assignments : [];
    for (const node of [...assignments, root.where, ...root.orderBy]) this.#names(node, scope);
  }

  #insert(insert: tree.Insert): void {
    const target = this.#factor(insert.table, insert, TOP, NOTHING, false);
    this.#query(insert.query, TOP);
    const outer = { ...TOP, visible: this.#tablesOf(insert.query) };
    for (const assignment of insert.onDuplicate) this.#names(assignment, { ...TOP, visible: target, outer });
    for (const column of target.sources[0]!.unknown ? [] : (insert.columns ?? [])) {
      if (target.columns.some(({ name }) => sameName(name, column.text))) continue;
      this.problems.push(PROBLEMS.unknownColumn(column.text, column));
    }
  }

  #with(node: tree.Query | tree.Block, outer: Scope): Scope {
    let scope = outer;
    for (const common of node.with) {
      const withIt = { ...scope, commons: [common, ...scope.commons] };
      this.#query(common.query, common.recursive ? withIt : scope);
      scope = withIt;
    }
    return scope;
  }

  #query(query: tree.Query, around: Scope): readonly Output[] {
    const outer = this.#with(query, around);
    if (query.kind === 'select') return this.#select(query, outer);
    const [first, ...rest] = query.kind === 'values' ? [] : 'query' in query ? [query.query] : query.branches;
    const list = first ? this.#query(first, outer) : this.#values(query as tree.Values, outer);
    // A recursive branch reads these columns, so they are recorded before it.
    this.outputs.set(query, list);
    if (first && this.#open.has(first)) this.#open.add(query);
    for (const branch of rest) this.#query(branch, outer);
    const visible = query.kind === 'parenthesized' ? this.#tablesOf(query.query) : NOTHING;
    this.#orderBy(query, { visible, outer, commons: outer.commons, outputs: { query, list } });
    return list;
  }

  /** The tables of a SELECT, for the clauses written after it. */
  #tablesOf(query: tree.Query): Visible {
    const factors = query.kind === 'select' ? factorsOf(query.from) : [];
    const sources = factors.map((factor) => this.sources.get(factor)!);
    return { sources, columns: sources.flatMap(({ columns }) => columns) };
  }

  #values({ rows }: tree.Values, outer: Scope): Output[] {
    for (const row of rows) this.#names(row, outer);
    return rows[0]!.items.map((expression, position) => ({ name: `column_${position}`, expression }));
  }

  #select(select: tree.Select, outer: Scope): readonly Output[] {
    const plain = this.#from(select, outer);
    const list: Output[] = [];
    const scope = { ...plain, outputs: { query: select, list } };
    for (const item of select.items) {
      if (item.kind === 'selectItem') this.#names(item, plain, scope);
      list.push(...this.#outputsOf(item, select, plain.visible));
    }
    this.outputs.set(select, list);
    this.#names(select.where, plain);
    for (const key of select.groupBy) this.#key(key, scope);
    for (const window of select.windows) this.#names(window, scope);
    const grouped = select.groupBy.flatMap((key) => {
      const binding = key.kind === 'column' ? this.bindings.get(key) : undefined;
      return binding?.column ?? [];
    });
    this.#names(select.having, { ...scope, grouped, outputs: { ...scope.outputs, first: true } });
    this.#orderBy(select, scope);
    return list;
  }

  #outputsOf(item: tree.SelectItem | tree.Star, select: tree.Select, visible: Visible): Output[] {
    if (item.kind === 'selectItem') {
      const { expression } = item;
      const name = outputName(item, this.facts.statement.text);
      return [{ name, item, expression, column: this.bindings.get(expression)?.column }];
    }
    const { table } = item;
    const sources = table ? sourcesCalled(visible.sources, table) : visible.sources;
    if (sources.some(({ unknown }) => unknown)) this.#open.add(select);
    if (table && sources.length === 0) this.problems.push(PROBLEMS.unknownTable(table.text, item));
    const columns = table ? sources.flatMap((source) => source.columns) : visible.columns;
    return columns
      .filter(({ stored }) => !stored?.invisible)
      .map((column) => ({ name: column.name, item, column }));
  }

  #orderBy(query: tree.Query, scope: Scope): void {
    for (const { expression } of query.orderBy) {
      const first = expression.kind === 'column';
      this.#key(expression, { ...scope, outputs: { ...scope.outputs!, first } });
    }
  }

  /** A key of GROUP BY or ORDER BY, which may be a position. */
  #key(key: tree.Expression, scope: Scope): void {
    const { query, list } = scope.outputs!;
    if (this.#open.has(query) && key.kind !== 'column') return this.#names(key, scope);
    if (key.kind !== 'literal' || key.type !== 'integer' || key.value.startsWith('-'))
      return this.#names(key, scope);
    const output = list[Number(key.value) - 1];
    if (output) this.bindings.set(key, { output, column: output.column, query });
    else this.problems.push(PROBLEMS.unknownPosition(key.value, key));
  }

  /** `nested` is the scope of subqueries and windows, which may use aliases where their clause may not. */
  #names(node: tree.Node | undefined, scope: Scope, nested = scope): void {
    if (!node || node.kind === 'literal') return;
    if (node.kind === 'column') return this.#column(node, scope);
    if (isQuery(node)) return void this.#query(node, nested);
    let inner = node.kind === 'window' ? nested : scope;
    if (scope.outputs?.first && isAggregate(node))
      inner = { ...scope, outputs: { ...scope.outputs, first: false } };
    for (const child of childrenOf(node)) this.#names(child, inner, inner === scope ? nested : inner);
  }

  #column(node: tree.Column, scope: Scope): void {
    const found = this.#lookUp(node, scope);
    if (typeof found === 'object') return void this.bindings.set(node, found);
    if (found === 'opaque' || (scope.outputs && this.#open.has(scope.outputs.query))) return;
    const name = [node.table?.text, node.name.text].filter(Boolean).join('.');
    this.problems.push((found ? PROBLEMS.ambiguousColumn : PROBLEMS.unknownColumn)(name, node));
  }

  /** Inside a subquery on `a`, `A.id` is an outer table's where case counts, and `a.id` where it does not. */
  #lookUp(node: tree.Column, scope: Scope) {
    const found = lookUp(node, scope);
    const { lowerCaseTableNames } = this.catalog;
    if (!node.table || lowerCaseTableNames) return found;
    if (typeof found === 'object' && found.column?.source.name.text === node.table.text) return found;
    const exact = lookUp(node, scope, true);
    if (typeof found === 'object' && exact && lowerCaseTableNames === undefined)
      this.problems.push(PROBLEMS.dependsOnCase(node.table.text, node));
    return exact ?? found;
  }

  #from(block: tree.Block, outer: Scope): Scope {
    const within = (visible: Visible): Scope => ({ visible, outer, commons: outer.commons });
    const read = (from: tree.From, before: Visible, nullExtended: boolean): Visible => {
      if (from.kind !== 'join') return this.#factor(from, block, outer, before, nullExtended);
      const left = read(from.left, before, nullExtended || from.type === 'right');
      const right = read(from.right, beside(before, left), nullExtended || from.type === 'left');
      const both = joined(from, left, right);
      this.shared.set(from, both.shared);
      this.#names(from.on, within(both));
      return both;
    };
    const visible = block.from ? read(block.from, NOTHING, false) : NOTHING;
    const labels = visible.sources.map(
      ({ node, name }) =>
        `${node.kind === 'table' && !node.alias ? (node.schema?.text ?? '') : ''}.${name.text}`,
    );
    const twice = visible.sources.find((_, position) => labels.indexOf(labels[position]!) < position);
    if (twice) this.problems.push(PROBLEMS.twoTables(twice.name.text, twice.node));
    return within(visible);
  }

  #factor(
    node: tree.TableFactor,
    block: Source['block'],
    outer: Scope,
    before: Visible,
    nullExtended: boolean,
  ): Visible {
    const lateral = { visible: before, outer, commons: outer.commons };
    const { names, ...origin } = this.#origin(
      node,
      node.kind === 'derived' && !node.lateral ? outer : lateral,
    );
    const columns: SourceColumn[] = [];
    const name = node.kind === 'table' ? (node.alias ?? node.name) : node.alias;
    const source: Source = { node, block, name, columns, nullExtended, unknown: !names, ...origin };
    names?.forEach((text, position) =>
      columns.push({ source, name: text, position, stored: origin.table?.columns[position] }),
    );
    if (origin.query && names && new Set(names.map((each) => each.toLowerCase())).size < names.length) {
      this.problems.push(PROBLEMS.twoColumns(name.text, node));
    }
    this.sources.set(node, source);
    return { sources: [source], columns };
  }

  #origin(node: tree.TableFactor, scope: Scope): Partial<Source> & { names?: readonly string[] } {
    if (node.kind === 'jsonTable') {
      this.#names(node.document, scope);
      return { names: node.columns.map(({ text }) => text) };
    }
    if (node.kind === 'derived') {
      this.#query(node.query, scope);
      return this.#behind(node);
    }
    const common = node.schema ? undefined : scope.commons.find(({ name }) => name.key === node.name.key);
    const relation = this.catalog.find({ schema: node.schema?.text, name: node.name.text });
    if (common) {
      // Where case counts, MySQL reads a stored table here and MariaDB the common one.
      const folds = this.catalog.lowerCaseTableNames ?? !relation;
      if (common.name.text !== node.name.text && !folds)
        this.problems.push(PROBLEMS.dependsOnCase(node.name.text, node));
      return { common, ...this.#behind(common) };
    }
    if (relation?.kind === 'table')
      return { table: relation, names: relation.columns.map(({ name }) => name) };
    if (!relation) {
      const name = [node.schema?.text, node.name.text].filter(Boolean).join('.');
      this.problems.push(PROBLEMS.unknownTable(name, node));
      return {};
    }
    const facts = this.factsOfView(relation);
    const query = facts?.statement.root as tree.Query;
    const names = relation.columnNames ?? facts?.outputsOf(query).map(({ name }) => name);
    return { view: relation, body: facts && { facts, query }, names };
  }

  #behind({ query, columns }: tree.Derived | tree.CommonTable) {
    const outputs = this.#open.has(query) ? undefined : this.outputs.get(query);
    const names = columns?.map(({ text }) => text) ?? outputs?.map(({ name }) => name);
    return { query, body: { facts: this.facts, query }, names };
  }
}
