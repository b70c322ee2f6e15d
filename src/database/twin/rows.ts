import type { Column, Table } from '../../catalog/catalog.js';
import { hasDate } from '../../facts/types.js';
import type { Clue } from './clues.js';
import { domainOf, pick, type Domain } from './domain.js';
import { isUnique, uniqueKeysOf, type Link, type Links } from './links.js';
import { spreadOf, WITH_CHILDREN } from './sizes.js';
import type { Field } from './usage.js';

/** What a row chooses among: the values of a column, or the rows of a parent. */
type Choice = Pick<Domain, 'size' | 'hits'>;

/** So many rows of each table meet all of the statement's conditions at once, which chance alone might not bring. */
const MATCHING_ROWS = 10;
const CRC_RANGE = 2 ** 32;

/**
 * Every value is a function of its row's number, written as SQL so that the server makes the rows. A column that
 * follows another is that column's function of the parent's row number, which keeps keys of any width together.
 */
export class RowRecipe {
  readonly #domains = new Map<Column, Domain>();

  constructor(
    private readonly counts: ReadonlyMap<Table, number>,
    private readonly links: Links,
    private readonly clues: readonly Clue[],
  ) {}

  /** SQL for a column's value in the row whose number is the SQL `row`. */
  valueOf(field: Field, row: string): string {
    const { table, column } = field;
    const { domain, rank } = this.#origin(field, row);
    const value = domain.at(rank);
    const { nullShare } = this.#spread(field);
    const isParent = this.links.all.some(({ parentColumns }) => parentColumns.includes(column));
    if (nullShare === 0 || (isParent && isUnique(field))) return value;
    const sought =
      this.#choice(field).hits.length > 0 ? ` AND ${row} NOT IN (${this.#matchingRows(table).join()})` : '';
    return `IF(${chance(field, row, 1)} < ${Math.round(nullShare * CRC_RANGE)}${sought}, NULL, ${value})`;
  }

  /** The domain that a value comes from, through any links, and its number there. */
  #origin(field: Field, row: string): { domain: Domain; rank: string } {
    const link = this.links.of(field.column);
    if (!link) return { domain: this.#domain(field), rank: this.#rank(field, row) };
    const parentRow = this.#rank({ table: field.table, column: link.columns[0]! }, row);
    return this.#origin(this.links.parentOf(field.column)!, parentRow);
  }

  #rank(field: Field, row: string): string {
    const { size, hits } = this.#choice(field);
    if (this.#differsInEachRow(field)) return `(${row} % ${size})`;
    const striped = this.links.all.some(({ shared }) => shared?.parentColumn === field.column);
    const chosen = striped ? `${row} % ${size}` : (this.#keyDigit(field, row) ?? this.#drawn(field, row));
    const usual = this.#agreeing(field, row, chosen);
    if (hits.length === 0) return `(${usual})`;
    return `IF(${row} IN (${this.#matchingRows(field.table).join()}), ${pick(`${row} % ${hits.length}`, hits)} + 0, ${usual})`;
  }

  /** A shared column's values go round and round in the parent, so the rows that hold one are evenly spaced. */
  #agreeing({ table, column }: Field, row: string, chosen: string): string {
    const link = this.links.of(column);
    if (!link?.shared) return chosen;
    const period = this.#choice({ table: link.parent, column: link.shared.parentColumn }).size;
    const rounds = Math.max(1, Math.floor(this.counts.get(link.parent)! / period));
    return `(${chosen}) % ${rounds} * ${period} + ${this.#origin({ table, column: link.shared.column }, row).rank}`;
  }

  #drawn(field: Field, row: string): string {
    const { table, column } = field;
    const { size, hits } = this.#choice(field);
    const spread = this.#spread(field);
    const linked = this.links.of(column) !== undefined;
    // The first date of a table grows with its key, as when rows are appended.
    if (!linked && column === table.columns.find(({ type }) => hasDate(type))) {
      return `${row} * ${size} DIV ${this.counts.get(table)}`;
    }
    const distinct = linked
      ? Math.min(size, spread.known ? spread.distinct : Math.ceil(size * WITH_CHILDREN))
      : size;
    const evenly = (count: number) => `${chance(field, row, 2)} % ${count} * ${size} DIV ${distinct}`;
    if (spread.topShare * distinct < 1.2 || distinct < 2 || spread.topShare < 0.01) return evenly(distinct);
    // Which value is the commonest is not known. It is taken to be one that the statement does not look for.
    const top = hits.includes(size - 1) ? 0 : size - 1;
    const others = top === 0 ? `1 + ${evenly(distinct - 1)}` : evenly(distinct - 1);
    return `IF(${chance(field, row, 3)} < ${Math.round(spread.topShare * CRC_RANGE)}, ${top}, ${others})`;
  }

  /** The columns of a wide key count like the digits of a number, each shifted by those before it. */
  #keyDigit({ table, column }: Field, row: string): string | undefined {
    const key = this.#wideKey(table);
    if (!key.includes(column)) return undefined;
    const sizeOf = (each: Column) => this.#choice({ table, column: each }).size;
    const before = key.slice(0, key.indexOf(column)).reduce((product, each) => product * sizeOf(each), 1);
    const period = Math.min(before, CRC_RANGE);
    return `(${row} DIV ${period} + CRC32(${row} % ${period})) % ${sizeOf(column)}`;
  }

  /** The first unique key that no one column makes unique, with one column for each link. */
  #wideKey(table: Table): Column[] {
    const key = uniqueKeysOf(table).find((each) => !each.some((column) => isUnique({ table, column }))) ?? [];
    return [...new Set(key.map((column) => this.links.of(column)?.columns[0] ?? column))].filter(
      ({ generated }) => !generated,
    );
  }

  #differsInEachRow(field: Field): boolean {
    const { table, column } = field;
    const link = this.links.of(column);
    if (link) return link.columns.some((each) => isUnique({ table, column: each }));
    const nearly =
      column.type.family === 'text' && this.#spread(field).distinct >= 0.9 * this.counts.get(table)!;
    return isUnique(field) || (nearly && !this.#wideKey(table).includes(column));
  }

  #choice(field: Field): Choice {
    const link = this.links.of(field.column);
    return link
      ? { size: this.counts.get(link.parent)!, hits: this.#matchingParents(link) }
      : this.#domain(field);
  }

  #matchingParents({ parent, parentColumns }: Link): number[] {
    const root = this.links.rootOf({ table: parent, column: parentColumns[0]! });
    const byKey = root.table === parent && this.#differsInEachRow(root) ? this.#domain(root).hits : [];
    return (byKey.length > 0 ? byKey : this.#matchingRows(parent)).filter(
      (row) => row < this.counts.get(parent)!,
    );
  }

  /** The first few rows, and those whose unique values the statement names. */
  #matchingRows(table: Table): number[] {
    const first = Math.min(MATCHING_ROWS, Math.ceil(this.counts.get(table)! / 100));
    const named = table.columns
      .map((column) => ({ table, column }))
      .filter((field) => !this.links.of(field.column) && this.#differsInEachRow(field))
      .flatMap((field) => this.#domain(field).hits);
    return [...new Set([...Array(first).keys(), ...named])];
  }

  #spread(field: Field) {
    return spreadOf(field, this.counts.get(field.table)!);
  }

  #domain(field: Field): Domain {
    const { table, column } = field;
    const known = this.#domains.get(column);
    if (known) return known;
    const rows = this.counts.get(table)!;
    const spread = this.#spread(field);
    const unique = this.#differsInEachRow(field);
    const needed = unique ? rows : this.#neededByKey(field);
    const clues = this.clues.filter((clue) => this.links.rootOf(clue.field).column === column);
    const domain = domainOf(field, Math.max(spread.distinct, needed), needed > 1 || spread.known, clues);
    this.#domains.set(column, domain);
    return domain;
  }

  /** A column of a wide key makes up for the values that those before it lack. */
  #neededByKey({ table, column }: Field): number {
    const key = this.#wideKey(table);
    const roomy = key.filter((each) => !this.links.of(each) && !each.type.values);
    if (column !== roomy.at(-1)) return 1;
    const others = key
      .filter((each) => each !== column)
      .map(
        (each) =>
          this.counts.get(this.links.of(each)?.parent as Table) ?? this.#domain({ table, column: each }).size,
      );
    return Math.ceil(others.reduce((left, size) => left / size, this.counts.get(table)!));
  }
}

/** A number below CRC_RANGE that looks random, and is unrelated to that of any other column or `draw`. */
function chance({ table, column }: Field, row: string, draw: number): string {
  const salt = [...`${table.name}.${column.name}.${draw}`].reduce(
    (sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 1e9,
    7,
  );
  return `CRC32(CRC32(${row}) + ${salt})`;
}
