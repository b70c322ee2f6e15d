import { sumBy } from 'es-toolkit';
import type { Index, Table } from '../../catalog/catalog.js';
import type * as tree from '../../sql/tree.js';
import { findAll, isQuery, ownNodes, unwrap } from '../../sql/walk.js';
import { cached, type Facts } from '../facts.js';
import { coordinatorOf, isProbed, sendsBatches } from '../routing/probes.js';
import { isPlainSelect, isRecursive, leavesOf, windowCallsOf } from '../shape.js';
import type { Source } from '../sources.js';
import { accessesOf, combinedShare, COST, isBtree, type Access } from './access.js';
import { finish, limitsOf } from './finish.js';
import { allowedIndexes } from './index-hints.js';
import { joinOrders, type Step } from './join-order.js';
import { conditionsOf, type Seek } from './seeks.js';
import { distinctOf, rowsOf, selectivityOf } from './selectivity.js';
import { semijoinOf } from './semijoin.js';

/** Indexes that do not exist yet. */
type Supposed = readonly { readonly table: Table; readonly index: Index }[];

interface Planned {
  readonly cost: number;
  readonly rows: number;
  /** The part of the cost that fills derived tables, which later runs of a subquery do not pay again. */
  readonly stored?: number;
}

/** A condition that the reader of a query puts on one of its columns. */
type Pushed = Pick<Seek, 'kind' | 'share' | 'dives'> & { readonly position: number };

interface Demand {
  readonly pushed?: readonly Pushed[];
  /** How many rows are read of it. */
  readonly wanted?: number;
  /** Planned once for all outer rows, without its correlated terms. */
  readonly detached?: boolean;
}

/** The work that a statement should take on a MySQL-like planner, in rows scanned. It ranks proposals; it never decides. */
export function estimateCost(facts: Facts, supposed: Supposed = []): number {
  return new Estimator().statement(facts, supposed);
}

/** A coordinator with poor statistics may start a join from the wrong remote table. */
const PROBE_RISK = 1.4;

const MOST_DEMANDS = 10;

const tablesUnder = cached((facts, node: tree.Node): Set<Table> => {
  const sources = findAll(node, 'table').map((each) => facts.sourceOf(each));
  const behind = ({ table, body, common }: Source) =>
    table ??
    (body && !(common && isRecursive(facts, common)) ? [...tablesUnder(body.facts, body.query)] : []);
  return new Set(sources.flatMap(behind));
});

const subqueriesOf = cached((_, node: tree.Node) => ownNodes(node).filter(isQuery));

/** Keeps the plans of the queries that a change of supposed indexes leaves alone. */
export class Estimator {
  /** Each block's cost as last planned, and its best join order for each first table, best first. */
  readonly orders = new Map<tree.Block, { cost: number; orders: (readonly Step[])[] }>();
  readonly #known = new Map<tree.Node, Map<string, Map<string, Planned>>>();
  #supposed: Supposed = [];

  statement(facts: Facts, supposed: Supposed = []): number {
    this.#supposed = supposed;
    const { root } = facts.statement;
    const { cost, rows } = this.plan(facts, root.kind === 'insert' ? root.query : root);
    const probed = facts.sources.filter((source) => source.table?.shards && isProbed(facts, source));
    const risk = coordinatorOf(facts) === 'server' ? PROBE_RISK ** probed.length : 1;
    return COST.statement + cost * risk + rows * COST.sendRow;
  }

  plan(facts: Facts, node: tree.Query | tree.Block, demand: Demand = {}): Planned {
    const relevant = this.#supposed.filter(({ table }) => tablesUnder(facts, node).has(table));
    const indexes = String(relevant.map(({ index }) => index.name));
    const ofNode = this.#known.get(node) ?? this.#known.set(node, new Map()).get(node)!;
    const known = ofNode.get(indexes) ?? ofNode.set(indexes, new Map()).get(indexes)!;
    const key = JSON.stringify(demand);
    // Each level of nesting multiplies the ways to read a query. Past the limit, the first stands for the rest.
    if (known.size >= MOST_DEMANDS && !known.has(key)) return known.values().next().value!;
    if (!known.has(key))
      known.set(
        key,
        'keyword' in node ? this.#block(facts, node, demand) : this.#compound(facts, node, demand),
      );
    return known.get(key)!;
  }

  #compound(facts: Facts, query: Exclude<tree.Query, tree.Select>, demand: Demand): Planned {
    if (query.kind === 'values') return { cost: query.rows.length, rows: query.rows.length };
    const branches = query.kind === 'parenthesized' ? [query.query] : query.branches;
    const plans = branches.map((branch) => this.plan(facts, branch, { ...demand, wanted: undefined }));
    const rows = sumBy(plans, (plan) => plan.rows);
    const stored = query.kind === 'setOperation' && (!query.all || query.orderBy.length > 0);
    const cost = plans.reduce(
      (sum, plan) => sum + plan.cost,
      stored ? rows * COST.temporaryRow * (query.all ? 1 : 2) : 0,
    );
    return { cost, rows: Math.min(rows, limitsOf(query).returned) };
  }

  #block(facts: Facts, block: tree.Block, { pushed = [], wanted = Infinity, detached }: Demand): Planned {
    const all = conditionsOf(facts, block);
    const conditions = all.conditions.filter(({ correlated }) => !(detached && correlated));
    const outputs = block.kind === 'select' && !block.limit ? facts.outputsOf(block) : [];
    const seeks: Seek[] = [
      ...all.seeks.filter(({ correlated }) => !(detached && correlated)),
      ...conditions.flatMap(({ term, only }) => (only ? [] : this.#drivenBy(facts, term))),
      ...pushed.flatMap(({ position, ...seek }) => {
        const column = outputs[position]?.column;
        return column ? { ...seek, column, needs: [], terms: [] } : [];
      }),
    ];
    const orders = joinOrders(facts, block, {
      ...{ conditions, seeks, after: all.after },
      read: (source, usable) => this.#read(facts, source, usable),
      test: (term, rows) => this.#test(facts, term, rows),
    });
    const plans = orders.map((joined) => ({ steps: joined.steps, ...finish(facts, block, joined, wanted) }));
    const best = plans.sort((one, other) => one.cost - other.cost)[0]!;
    const firsts = plans.map(({ steps }) => steps[0]?.source);
    const distinct = plans.filter((_, at) => firsts.indexOf(firsts[at]) === at);
    this.orders.set(block, { cost: best.cost, orders: distinct.map(({ steps }) => steps) });
    const later =
      block.kind === 'select'
        ? [...block.items, ...(block.having ? [block.having] : [])]
        : 'assignments' in block
          ? block.assignments
          : [];
    const seeded = seeks.flatMap(({ terms, setUp, needs, correlated }) =>
      setUp === undefined && needs.length === 0 && !correlated ? terms : [],
    );
    const perRow = all.seeks.flatMap(({ terms, needs }) => (needs.length > 0 ? terms : []));
    // What the rows are sorted by is worked out before a LIMIT cuts them.
    const sorted = block.orderBy.map(({ expression }) => facts.meaningOf(expression));
    const uncut = block.limit ? Math.min(...orders.map(({ rows }) => rows)) : best.rows;
    const costOf = (nodes: Iterable<tree.Node>, rows: number) =>
      sumBy([...nodes], (node) => this.#subqueries(facts, node, rows));
    const cost =
      best.cost + costOf(sorted, uncut) + costOf([...later, ...new Set([...seeded, ...perRow])], best.rows);
    const stored = sumBy(best.steps, ({ source, access }) =>
      source.body && facts.sourcesUsedBy(source.node).length === 0 ? access.setUp : 0,
    );
    return { cost, rows: best.rows, stored };
  }

  #read(facts: Facts, source: Source, seeks: readonly Seek[]): { rows: number; accesses: Access[] } {
    const { table, body, common, node } = source;
    if (table) {
      const supposed = this.#supposed.flatMap((each) => (each.table === table ? each.index : []));
      return {
        rows: rowsOf(table),
        accesses: accessesOf(
          facts,
          source,
          allowedIndexes(facts, source, [...table.indexes.filter(isBtree), ...supposed]),
          seeks,
        ),
      };
    }
    if (!body || (common && isRecursive(facts, common)))
      return { rows: 100, accesses: [{ cost: 100, setUp: 0, seeks: [], order: [] }] };

    const query = unwrap(body.query);
    const through = (used: readonly Seek[]) => {
      const pushed = used.map(({ column: { position }, kind, share, dives }) => ({
        position,
        kind,
        share,
        dives,
      }));
      return this.plan(body.facts, query, { pushed });
    };
    const ready = seeks.filter(({ setUp }) => setUp === undefined);
    const { rows } = through([]);
    const opaque = leavesOf(query).some((leaf) => windowCallsOf(leaf).length > 0);
    const constant = opaque ? [] : ready.filter(({ needs, correlated }) => needs.length === 0 && !correlated);
    if (isPlainSelect(query, 'orderBy') || (node.kind === 'derived' && node.lateral)) {
      const accesses = [ready, constant].map((used) => ({
        cost: through(used).cost + COST.subqueryRun,
        setUp: 0,
        seeks: used,
        order: [],
      }));
      return { rows, accesses };
    }
    const stored = through(constant);
    const readers = common ? facts.sources.filter((each) => each.common === common).length : 1;
    const setUp = (stored.cost + stored.rows * COST.temporaryRow) / readers;
    const keyed = ready.filter(
      ({ kind, needs, correlated }) => kind === 'equal' && (needs.length > 0 || correlated),
    );
    // MariaDB runs a grouped table again for each outer row when an index finds a group, however far away it is.
    const splits = coordinatorOf(facts) === 'server' && !query.limit && !opaque && !sendsBatches(facts);
    if (splits && keyed.length > 0 && 10 * through(keyed).cost < stored.cost)
      return { rows, accesses: [{ cost: through(keyed).cost, setUp: 0, seeks: keyed, order: [] }] };
    const lookup = { cost: COST.dive + stored.rows * combinedShare(keyed), setUp, seeks: keyed, order: [] };
    return { rows, accesses: [{ cost: stored.rows, setUp, seeks: [], order: [] }, lookup] };
  }

  /** The server may read an IN or EXISTS first, and look its values up in the outer table. */
  #drivenBy(facts: Facts, term: tree.Expression): Seek[] {
    const semijoin = semijoinOf(facts, term);
    if (!semijoin?.drives) return [];
    const { cost, rows } = this.plan(facts, semijoin.query, { detached: true });
    return semijoin.links.slice(0, 1).map(({ outer, inner }) => {
      const dives = Math.min(rows, distinctOf(facts, inner));
      const share = Math.min(dives / distinctOf(facts, outer), 1);
      return {
        column: outer,
        kind: 'list',
        share,
        dives,
        needs: [],
        terms: [term],
        setUp: cost + rows * COST.hashRow,
      };
    });
  }

  #test(facts: Facts, term: tree.Expression, rows: number): { share: number; cost: number } {
    const share = this.#drivenBy(facts, term)[0]?.share ?? selectivityOf(facts, term);
    return { share, cost: rows * 0.1 + this.#subqueries(facts, term, rows) };
  }

  /** What the subqueries of an expression cost when it is evaluated for so many rows. */
  #subqueries(facts: Facts, node: tree.Node, rows: number): number {
    return subqueriesOf(facts, node).reduce((sum, query) => {
      const holder = facts.parentOf(query)!;
      const semijoin = semijoinOf(facts, holder);
      const correlated = facts.sourcesUsedBy(query).length > 0;
      const probed = holder.kind === 'inQuery' && semijoin?.flattens;
      const share = 1 / distinctOf(facts, semijoin?.links[0]?.inner);
      const pushed = probed ? [{ position: 0, kind: 'equal' as const, share, dives: 1 }] : undefined;
      const wanted = holder.kind === 'exists' || probed ? 1 : undefined;
      let each = Infinity;
      if (correlated || probed) {
        const { cost, stored = 0 } = this.plan(facts, query, { pushed, wanted });
        each = stored + rows * (cost - stored + COST.subqueryRun);
      }
      if (correlated && !semijoin?.detaches) return sum + each;
      const once = this.plan(facts, query, {
        detached: true,
        wanted: correlated || probed ? undefined : wanted,
      });
      return (
        sum + Math.min(each, once.cost + (holder.kind === 'subquery' ? 0 : (once.rows + rows) * COST.hashRow))
      );
    }, 0);
  }
}
