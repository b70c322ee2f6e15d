import type { Column, Table } from '../../../catalog/catalog.js';
import type { Aim } from '../aim/aim.js';
import type { Dice } from './dice.js';
import type { Row, TinyDatabase } from './tiny-database.js';
import { keyOf, nthValue, type Value } from './values.js';

/** A database under construction, and the leanings that set it apart from the others. */
export class Workbench {
  readonly rows = new Map<Table, Row[]>();
  readonly nullRate: number;
  readonly trickiness: number;
  /** How often a value repeats one already in the database. */
  readonly echoRate: number;
  readonly #held = new Map<Column, Set<string>>();
  readonly #used = new Map<Set<Column>, string[]>();

  constructor(
    readonly aim: Aim,
    readonly dice: Dice,
    start: TinyDatabase,
  ) {
    this.nullRate = dice.pick([0, 0.1, 0.2, 0.4]);
    this.trickiness = dice.pick([0.1, 0.4, 0.8]);
    this.echoRate = dice.pick([0.15, 0.4, 0.7]);
    for (const [table, rows] of start) for (const row of rows) this.add(table, row);
  }

  rowsOf(table: Table): Row[] {
    return this.rows.get(table) ?? this.rows.set(table, []).get(table)!;
  }

  add(table: Table, row: Row): void {
    this.rowsOf(table).push(row);
    table.columns.forEach((column, at) => {
      const value = row[at];
      if (value === null || value === undefined) return;
      if (!this.#held.has(column)) this.#held.set(column, new Set());
      this.#held.get(column)!.add(keyOf(column.type, value));
      this.usedNear(column).push(value);
    });
  }

  /** The values so far in a column and in those it is compared with. */
  usedNear(column: Column): string[] {
    const domain = this.aim.domainOf(column);
    return this.#used.get(domain) ?? this.#used.set(domain, []).get(domain)!;
  }

  holds(column: Column, value: Value): boolean {
    return value !== null && (this.#held.get(column)?.has(keyOf(column.type, value)) ?? false);
  }

  /** A value that the column does not hold yet, when its type has one. */
  unused(column: Column): string | undefined {
    for (let position = (this.#held.get(column)?.size ?? 0) + 1; ; position++) {
      const value = nthValue(column, position);
      if (value === undefined || !this.holds(column, value)) return value;
    }
  }
}
