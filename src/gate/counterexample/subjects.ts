import { printType } from '../../catalog/print-table.js';
import type { RawRow } from '../../database/columns.js';
import type { Environment } from '../../database/environment.js';
import { StatementError } from '../../database/failures.js';
import type { TableShape } from '../../database/table-shapes.js';
import type { Facts } from '../../facts/facts.js';
import { parseStatement } from '../../sql/parse.js';
import { isQuery } from '../../sql/walk.js';
import type { Comparison } from '../compare/comparison.js';
import type { RunRows } from '../compare/digest.js';
import { Expectation, type ExpectationOptions } from '../compare/expectation.js';
import { standInsOf } from '../compare/stand-in.js';
import { writeTargetsOf } from '../compare/write-targets.js';
import type { TinyDatabase } from './data/tiny-database.js';
import type { ScratchTables, Watched } from './stages/scratch-tables.js';
import type { Result, Stage } from './stages/stage.js';

/** What a statement does on one database: a result, one for each table that it writes, or an error. */
export type Effect = readonly Result[] | StatementError;

/** One statement, and a way to run it on tiny databases. */
export interface Subject {
  effects(databases: readonly TinyDatabase[]): Promise<Effect[]>;
  /** True settles that two effects are the same. After false, only `allows` can tell. */
  matches(one: readonly Result[], other: readonly Result[]): Promise<boolean>;
  /** Whether this statement may have another's effect on a database, given the ties that it leaves open. */
  allows(database: TinyDatabase, other: readonly Result[]): Promise<Comparison['outcome']>;
}

const OTHER = 'the other statement';
const IN_ANY_ORDER = new Expectation(parseStatement('SELECT 1'), { numbersByValue: true });

const replay =
  ({ columns, rows }: Result): RunRows =>
  async (_, { onColumns, onRow }) => {
    onColumns?.(columns);
    for (const row of rows) await onRow?.(row);
  };

async function allMatch(
  expectations: (at: number) => Expectation,
  one: readonly Result[],
  other: readonly Result[],
) {
  for (const [at, result] of one.entries()) {
    const expected = expectations(at);
    const digests = [
      await expected.digest(replay(result), ''),
      await expected.digest(replay(other[at]!), ''),
    ] as const;
    if (digests[0].rows + digests[1].rows > 0 && !expected.matches(...digests)) return false;
  }
  return true;
}

export const haveSameRows = (one: readonly Result[], other: readonly Result[]) =>
  allMatch(() => IN_ANY_ORDER, one, other);

interface Part {
  readonly sql: string;
  readonly options: ExpectationOptions;
  /** So many leading columns tell a written row. A join may offer it several new values, and the first is taken. */
  readonly identity?: number;
}

/** A SELECT, or a write as the SELECTs that stand in for it. */
export class Reading implements Subject {
  readonly #expectations: readonly Expectation[];

  private constructor(
    private readonly stage: Stage,
    private readonly parts: readonly Part[],
    facts: Facts,
  ) {
    this.#expectations = parts.map(
      ({ sql, options }) => new Expectation(parseStatement(sql, facts.mode), options),
    );
  }

  /** Undefined for a write that no SELECT can stand in for. */
  static of(facts: Facts, stage: Stage, { target, sqlMode }: Environment): Reading | undefined {
    const { root, text } = facts.statement;
    if (isQuery(root)) return new Reading(stage, [{ sql: text, options: { numbersByValue: true } }], facts);
    const shapes = shapesOf(facts);
    const found = standInsOf(facts.statement, shapes, {
      target: { ...target, engine: { ...target.engine, settings: undefined } },
      sqlMode,
    });
    if ('refusal' in found) return undefined;
    const joins = root.kind === 'update' && root.from.kind === 'join';
    const targets = joins ? writeTargetsOf(root, shapes) : undefined;
    const parts = found.standIns.map(({ sql, options }, at) => ({
      sql,
      options: { ...options, writes: true },
      identity: targets?.[at]?.table.columns.length,
    }));
    return new Reading(stage, parts, facts);
  }

  async effects(databases: readonly TinyDatabase[]): Promise<Effect[]> {
    const byPart: (Result | StatementError)[][] = [];
    for (const part of this.parts) byPart.push(await this.#select(part, part.sql, databases));
    return databases.map((_, at) => {
      const results = byPart.map((each) => each[at]!);
      return results.find((result) => result instanceof StatementError) ?? (results as Result[]);
    });
  }

  matches(one: readonly Result[], other: readonly Result[]): Promise<boolean> {
    return allMatch((at) => this.#expectations[at]!, one, other);
  }

  async allows(database: TinyDatabase, other: readonly Result[]): Promise<Comparison['outcome']> {
    for (const [at, part] of this.parts.entries()) {
      const results = new Map<string, Result | StatementError>([[OTHER, other[at]!]]);
      const run: RunRows = async (sql, receiver) => {
        if (!results.has(sql)) results.set(sql, (await this.#select(part, sql, [database]))[0]!);
        const result = results.get(sql)!;
        if (result instanceof StatementError) throw result;
        return replay(result)(sql, receiver);
      };
      const { outcome } = await this.#expectations[at]!.judge(run, OTHER).catch((error: unknown) => {
        if (!(error instanceof StatementError)) throw error;
        return { outcome: 'undecided' } as const;
      });
      if (outcome !== 'same') return outcome;
    }
    return 'same';
  }

  async #select({ identity }: Part, sql: string, databases: readonly TinyDatabase[]) {
    const results = await this.stage.select(sql, databases);
    if (identity === undefined) return results;
    return results.map((result) => {
      if (result instanceof StatementError) return result;
      const seen = new Set<string>();
      const isFirst = (row: RawRow) => seen.size < seen.add(JSON.stringify(row.slice(0, identity))).size;
      return { ...result, rows: result.rows.filter(isFirst) };
    });
  }
}

/** A write that really runs, on scratch tables. */
export class Writing implements Subject {
  constructor(
    private readonly tables: ScratchTables,
    private readonly sql: string,
    private readonly watched: readonly Watched[],
  ) {}

  async effects(databases: readonly TinyDatabase[]): Promise<Effect[]> {
    const effects = [];
    for (const database of databases) effects.push(await this.tables.write(this.sql, database, this.watched));
    return effects;
  }

  readonly matches = haveSameRows;

  async allows(database: TinyDatabase, other: readonly Result[]): Promise<Comparison['outcome']> {
    const [own] = await this.effects([database]);
    if (!own || own instanceof StatementError) return 'undecided';
    return (await haveSameRows(own, other)) ? 'same' : 'different';
  }
}

/** The tables that either statement may write. Numbers that an INSERT leaves to the server are not compared. */
export function watchedBy(statements: readonly Facts[]): Watched[] {
  const roots = statements.map(({ statement }) => statement.root);
  const written = statements.flatMap((facts) => {
    const { root } = facts.statement;
    const targets = writeTargetsOf(root, shapesOf(facts))?.map(({ ref }) => facts.sourceOf(ref).table!);
    return targets ?? facts.tables;
  });
  const leftOut = (name: string) =>
    roots.some(
      (root) => root.kind === 'insert' && root.columns?.every(({ key }) => key !== name.toLowerCase()),
    );
  return [...new Set(written)].map((table) => ({
    table,
    columns: table.columns
      .filter(({ name, autoIncrement }) => !autoIncrement || !leftOut(name))
      .map(({ name }) => name),
  }));
}

export function shapesOf({ tables }: Facts): TableShape[] {
  return tables.map(({ schema, name, columns, indexes, hasTriggers }) => ({
    schema,
    name,
    hasTriggers,
    columns: columns.map((column) => ({
      name: column.name,
      type: printType(column.type).toLowerCase(),
      generated: !!column.generated,
    })),
    keyed: indexes.some(({ kind }) => kind === 'primary'),
  }));
}
