import type { Column, Table } from '../../../catalog/catalog.js';
import { unlessRefused } from '../../../database/failures.js';
import { analyse, type Facts } from '../../../facts/facts.js';
import { qualified } from '../../../sql/quote.js';
import { SqlError } from '../../../sql/sql-error.js';
import { groupsOf } from '../../../support/groups.js';
import { Constraints, type Row } from '../data/tiny-database.js';
import { isNumber } from '../data/values.js';
import type { Shadows } from '../stages/shadows.js';
import { limitSizesOf } from '../small-limits.js';
import { candidatesFor } from './candidates.js';
import { combinations } from './combinations.js';
import { GoalReader, type Goal } from './goals.js';
import { partitionCheckOf } from './partition-check.js';
import { Pool } from './pool.js';

/** Where a test of one column stands among its pool's truths, or how a test of several came out on some rows. */
type Tried = { readonly position: number } | { readonly rows: readonly Row[]; readonly truths: string };

const MOST_COMPUTED = 300;
const SMALL_PAGE = 12;

/** All that is known of which data matters to some statements. The server is asked, so no SQL is evaluated here. */
export class Aim {
  readonly constraints: Constraints;
  readonly goals: readonly Goal[];
  readonly atomCount: number;
  /** The tables that the statements use. */
  readonly tables: readonly Table[];
  /** The goal of each table's CHECK constraints. */
  readonly checks = new Map<Table, Goal>();
  /** The columns whose values make a difference. */
  readonly relevant = new Set<Column>();
  /** Numbers that a count of rows is compared with, and the ends of small pages. */
  readonly sizes: number[];
  /** The conditions that one statement has more often than the other. */
  readonly disputed: ReadonlySet<Goal>;
  readonly tried = new Map<Goal, Tried>();
  readonly #readers: GoalReader[];
  readonly #domains = new Map<Column, Set<Column>>();
  readonly #constants = new Map<Column, string[]>();
  readonly #tested = new Set<Column>();
  readonly #pools = new Map<Column, Pool>();

  private constructor(statements: readonly Facts[]) {
    const { context } = statements[0]!;
    this.tables = [...new Set(statements.flatMap(({ tables }) => tables))];
    this.constraints = new Constraints(this.tables, context.catalog);
    this.#readers = statements.map((facts) => new GoalReader(facts));
    this.goals = this.#readers.flatMap(({ goals }) => goals);
    this.disputed = disputedAtoms(this.#readers);
    this.atomCount = Math.max(...this.#readers.map(({ atoms, goals }) => atoms.size / goals.length));
    const counted = this.#readers.flatMap(({ formulas }) =>
      formulas.flatMap((each) => (each.counts ? each.literals : [])),
    );
    const pages = statements.flatMap(limitSizesOf).filter((size) => size > 1 && size < SMALL_PAGE);
    this.sizes = [...new Set([...counted.map(Number), ...pages])].filter(
      (size) => Number.isInteger(size) && size > 0,
    );
    for (const table of this.constraints.tables) {
      this.#readChecks(table, statements[0]!);
      for (const { columns, parent, parentColumns } of this.constraints.linksOf(table)) {
        columns.forEach((at, part) =>
          this.#relate([table.columns[at]!, parent.columns[parentColumns[part]!]!]),
        );
      }
    }
  }

  static async take(statements: readonly Facts[], shadows: Shadows): Promise<Aim> {
    const aim = new Aim(statements);
    await aim.#gatherConstants(shadows);
    await aim.#tryTests(shadows);
    return aim;
  }

  /** The columns that are compared with a column, directly or not. They share their values. */
  domainOf(column: Column): Set<Column> {
    return this.#domains.get(column) ?? this.#domains.set(column, new Set([column])).get(column)!;
  }

  /** Whether a column, or one that it is compared with, is held to some constant. */
  isPinned(column: Column): boolean {
    return [...this.domainOf(column)].some((each) => this.#tested.has(each));
  }

  poolOf(column: Column): Pool {
    let pool = this.#pools.get(column);
    if (!pool) {
      const domain = [...this.domainOf(column)];
      const constants = new Set([column, ...domain].flatMap((each) => this.#constants.get(each) ?? []));
      const meetsNumbers = domain.some(({ type }) => isNumber(type));
      this.#pools.set(
        column,
        (pool = new Pool(column, candidatesFor(column.type, [...constants], meetsNumbers))),
      );
    }
    return pool;
  }

  #readChecks(table: Table, { context }: Facts): void {
    const conditions = checksOf(table).map((condition) => `(${condition})`);
    const computed = table.columns
      .filter(({ generated }) => generated)
      .map(({ name }) => qualified({ name }));
    if (conditions.length + computed.length === 0) return;
    try {
      const sql = `SELECT ${[1, ...computed].join()} FROM ${qualified(table)} WHERE ${[1, ...conditions].join(' AND ')}`;
      const reader = new GoalReader(analyse(sql, context));
      this.#readers.push(reader);
      this.checks.set(table, reader.goals[0]!);
    } catch (error) {
      // The server still vets every row.
      if (!(error instanceof SqlError)) throw error;
    }
  }

  #relate(columns: readonly Column[]): void {
    const merged = new Set(columns.flatMap((column) => [...this.domainOf(column)]));
    for (const column of merged) this.#domains.set(column, merged);
  }

  async #gatherConstants(shadows: Shadows): Promise<void> {
    const formulas = this.#readers
      .flatMap((reader) => reader.formulas)
      .filter(({ slots }) => slots.length > 0);
    const texts = [...new Set(formulas.flatMap(({ computed }) => computed))].slice(0, MOST_COMPUTED);
    const answer =
      texts.length > 0 ? await unlessRefused(shadows.session.rows(`SELECT ${texts.join(', ')}`)) : undefined;
    const valueOf = (text: string) => {
      const at = texts.indexOf(text);
      return answer?.rows[0]?.[at]?.toString(answer.columns[at]?.kind === 'binary' ? 'latin1' : 'utf8') ?? [];
    };
    for (const { slots, literals, computed } of formulas) {
      const constants = [...computed.flatMap(valueOf), ...literals];
      for (const { stored } of slots) {
        this.relevant.add(stored);
        this.#constants.set(stored, [...new Set([...(this.#constants.get(stored) ?? []), ...constants])]);
      }
    }
    for (const atom of this.#readers.flatMap(({ atoms }) => [...atoms])) {
      if (atom.kind === 'compare' || (atom.kind === 'test' && atom.slots.length === 2))
        this.#relate(atom.slots.map(({ stored }) => stored));
    }
  }

  async #tryTests(shadows: Shadows): Promise<void> {
    const numbers = [...this.relevant];
    const all = this.#readers.flatMap(({ atoms }) => [...atoms]).filter((atom) => atom.kind === 'test');
    for (const { slots, sql } of all)
      if (slots.length === 1 && / (=|<=?|IN|BETWEEN) /i.test(sql)) this.#tested.add(slots[0]!.stored);
    const groups = groupsOf(all, ({ slots }) => slots.map(({ stored }) => numbers.indexOf(stored)).join());
    // Tests of one column go first: they tell which values are worth combining.
    for (const tests of groups.sort((one, other) => one[0]!.slots.length - other[0]!.slots.length)) {
      const pools = tests[0]!.slots.map(({ stored }) => this.poolOf(stored));
      const rows =
        pools.length === 1
          ? pools[0]!.values.map((value) => [value])
          : combinations(pools, this.#constants.get(pools[0]!.column) ?? []);
      const texts = [...new Set(tests.map(({ sql }) => sql))];
      const truths = await shadows.truths(
        pools.map(({ column }) => column),
        rows,
        texts,
      );
      if (!truths) continue;
      if (pools.length === 1) pools[0]!.classify(truths);
      for (const test of tests) {
        const position = texts.indexOf(test.sql);
        this.tried.set(
          test,
          pools.length === 1 ? { position } : { rows, truths: truths.map((each) => each[position]).join('') },
        );
      }
    }
  }
}

function disputedAtoms(readers: readonly GoalReader[]): Set<Goal> {
  const signature = (atom: Goal) =>
    'slots' in atom &&
    JSON.stringify([
      atom.kind === 'test' ? atom.sql : atom.operator,
      atom.slots.map(({ source, name }) => [source.table?.name, name]),
    ]);
  const balance = new Map<unknown, number>();
  readers.forEach(({ atoms, goals }, side) => {
    for (const atom of atoms)
      balance.set(signature(atom), (balance.get(signature(atom)) ?? 0) + (side ? -1 : 1) / goals.length);
  });
  const atoms = readers.length > 1 ? readers.flatMap((reader) => [...reader.atoms]) : [];
  return new Set(atoms.filter((atom) => Math.abs(balance.get(signature(atom))!) > 0.01));
}

/** What every row of a table must meet. */
export function checksOf(table: Table): string[] {
  return [...table.checks, ...(partitionCheckOf(table) ?? [])];
}
