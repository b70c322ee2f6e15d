import type { Column, Table } from '../../../catalog/catalog.js';
import type { Source } from '../../../facts/sources.js';
import type { Slot } from '../aim/formula.js';
import type { Goal } from '../aim/goals.js';
import { Unknown, solve, unite, type Combination } from './solve.js';
import type { Row } from './tiny-database.js';
import type { Value } from './values.js';
import type { Workbench } from './workbench.js';

/** Some of a row's values. */
export type Given = readonly (Value | undefined)[];

export interface Planted {
  readonly rows: ReadonlyMap<Source, Row>;
  /** The sources whose rows fail a condition. */
  readonly missed: readonly Source[];
}

interface NewRow {
  readonly table: Table;
  readonly cells: readonly Unknown[];
  /** It is in the database already. */
  exists: boolean;
}

const OPPOSITE = { '=': '<>', '<>': '=', '<': '>=', '>=': '<', '>': '<=', '<=': '>', '<=>': '<>' } as const;

/** Adds one row for each table of a goal, with values that meet it, or that narrowly miss. */
export class Planting {
  readonly #bySource = new Map<Source, NewRow>();
  readonly #rows: NewRow[] = [];
  readonly #combinations: Combination[] = [];
  readonly #atoms: [Goal, boolean][] = [];
  /** How often a subquery that should have rows gets none. */
  #skipRate = 0;

  /** `earlier` rows are joined to, not added again. */
  constructor(
    private readonly bench: Workbench,
    private readonly earlier: ReadonlyMap<Source, Row> = new Map(),
  ) {}

  /** `misses` conditions are turned round or dropped, those first that only one of the statements has. */
  plant(goal: Goal, misses = 0): Planted {
    const { aim, dice } = this.bench;
    this.#skipRate = misses > 0 ? Math.min(0.3, 1 / (aim.atomCount + 1)) : 0;
    this.#want(goal, true, (source) => this.#addSource(source));
    const atoms = this.#atoms.splice(0).map(([atom, truth]) => ({ atom, truth }));
    const disputed = atoms.filter(({ atom }) => aim.disputed.has(atom));
    const missed = Array.from({ length: atoms.length && misses }, () =>
      dice.pick(disputed.length > 0 && dice.chance(0.6) ? disputed : atoms),
    );
    for (const each of atoms) {
      const misses = missed.includes(each);
      if (misses && dice.chance(0.25)) continue;
      this.#demand(each.atom, misses !== each.truth, misses, (slot) => this.#bySource.get(slot.source));
    }
    this.#mergeSameRows();
    const planted = this.#finish();
    const sources = missed.flatMap(({ atom }) =>
      'slots' in atom ? atom.slots.map(({ source }) => source) : [],
    );
    return {
      rows: new Map([...this.#bySource].map(([source, row]) => [source, planted.get(row)!])),
      missed: sources,
    };
  }

  /** Adds one row that only has to keep its table's constraints. */
  fill(table: Table, given: Given = []): Row {
    const row = this.#newRow(table, given);
    return this.#finish().get(row)!;
  }

  #want(goal: Goal, truth: boolean, onRow?: (source: Source) => void): void {
    const { dice } = this.bench;
    const want = (inner: Goal, wanted: boolean) => this.#want(inner, wanted, onRow);
    switch (goal.kind) {
      case 'all':
      case 'any': {
        const every = (goal.kind === 'all') === truth;
        const chosen = dice.pick(goal.goals);
        for (const inner of goal.goals) {
          if (every || inner === chosen || inner.kind === 'maybe') want(inner, truth);
          else if (dice.chance(0.3)) want(inner, dice.chance(0.5));
        }
        return;
      }
      case 'not':
        return want(goal.goal, !truth);
      case 'maybe':
        return dice.chance(0.75) ? want(goal.goal, true) : undefined;
      case 'exists':
        if (truth ? !dice.chance(this.#skipRate) : dice.chance(0.4)) {
          const first = this.#atoms.length;
          want(goal.goal, true);
          // Rows that should not match miss by one condition.
          const spoiled = truth ? undefined : this.#atoms[first + dice.below(this.#atoms.length - first)];
          if (spoiled && dice.chance(0.8)) spoiled[1] = !spoiled[1];
        }
        return;
      case 'row':
        return onRow?.(goal.source);
      default:
        this.#atoms.push([goal, truth]);
    }
  }

  #addSource(source: Source): void {
    if (!source.table || this.#bySource.has(source)) return;
    const old = this.earlier.get(source);
    this.#bySource.set(source, this.#newRow(source.table, old ?? [], old !== undefined));
  }

  #newRow(table: Table, given: Given, exists = false): NewRow {
    const { aim, dice } = this.bench;
    const fresh = new Set<Column>();
    for (const key of aim.constraints.keysOf(table)) fresh.add(table.columns[dice.pick(key).position]!);
    const cells = table.columns.map(
      (column, at) => new Unknown({ column, demands: [], fresh: fresh.has(column) }, given[at]),
    );
    const row = { table, cells, exists };
    this.#rows.push(row);
    return row;
  }

  #demand(atom: Goal, truth: boolean, orNull: boolean, rowOf: (slot: Slot) => NewRow | undefined): void {
    if (atom.kind !== 'test' && atom.kind !== 'compare') return;
    const cells = atom.slots.flatMap((slot) => rowOf(slot)?.cells[slot.position] ?? []);
    if (cells.length < atom.slots.length) return;
    if (atom.kind === 'compare') {
      const [left, right] = cells as [Unknown, Unknown];
      const operator = truth ? atom.operator : OPPOSITE[atom.operator];
      if (operator === '=' || operator === '<=>') unite(left, right, operator === '=');
      // Two NULLs are the nearest miss of an equality.
      else if (operator === '<>' && atom.operator === '=' && this.bench.dice.chance(0.3))
        left.prefersNull = right.prefersNull = true;
      else left.orders.push({ operator, other: right });
      return;
    }
    const tried = this.bench.aim.tried.get(atom);
    const truths = `${Number(truth)}${orNull ? 'n' : ''}`;
    if (!tried) return;
    if ('position' in tried) cells[0]!.cell.demands.push({ position: tried.position, truths });
    else
      this.#combinations.push({
        cells,
        rows: tried.rows.filter((_, at) => truths.includes(tried.truths[at]!)),
      });
  }

  /** Two uses of a table that agree on a key are one row. Now and then any two are. */
  #mergeSameRows(): void {
    const { aim, dice } = this.bench;
    for (const [at, row] of this.#rows.entries()) {
      const same = this.#rows.slice(0, at).find(({ table, cells }) => {
        if (table !== row.table) return false;
        const agree = ({ position }: { position: number }) =>
          cells[position]!.root === row.cells[position]!.root;
        return aim.constraints.keysOf(table).some((key) => key.every(agree)) || dice.chance(0.1);
      });
      if (!same || row.exists) continue;
      row.cells.forEach((cell, position) => unite(same.cells[position]!, cell, false));
      row.exists = true;
    }
  }

  #finish(): Map<NewRow, Row> {
    for (const row of this.#rows) {
      const check = this.bench.aim.checks.get(row.table);
      if (check) this.#want(check, true);
      for (const [atom, truth] of this.#atoms.splice(0)) this.#demand(atom, truth, true, () => row);
    }
    solve(
      this.bench,
      this.#rows.flatMap(({ cells }) => cells),
      this.#combinations,
    );
    const planted = new Map(this.#rows.map((row) => [row, row.cells.map(({ value }) => value ?? null)]));
    for (const [{ table, exists }, values] of planted) if (!exists) this.bench.add(table, values);
    return planted;
  }
}
