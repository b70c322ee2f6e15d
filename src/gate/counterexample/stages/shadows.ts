import type { Column, ColumnType, Table } from '../../../catalog/catalog.js';
import type { RawRow } from '../../../database/columns.js';
import { StatementError, TimeLimitError, unlessRefused } from '../../../database/failures.js';
import type { Session } from '../../../database/session.js';
import { analyse, type Context, type Facts } from '../../../facts/facts.js';
import type { Source } from '../../../facts/sources.js';
import { tokenize, valueOf } from '../../../sql/lexer.js';
import { isQuery } from '../../../sql/walk.js';
import type { Row, TinyDatabase } from '../data/tiny-database.js';
import { carrier, cast, selectOfRows, type Dialect } from './row-source.js';
import { attempt, replaceTables, type Result, type Stage } from './stage.js';

const MOST_FAILED_BATCHES = 2;
const SPOT_CHECKS = 2;
const TRANSFORMATIONS = /\b(semijoin|materialization)=on/g;
const POSITION: Column = { name: 'position_', type: { family: 'integer', name: 'int' }, nullable: false };
/** Makes the server fill a derived table, in its ORDER BY's order, instead of merging it. */
const NO_LIMIT = ' LIMIT 100000000';

interface Prepared {
  readonly facts: Facts;
  readonly positions: ReadonlyMap<Source, readonly number[]>;
  columns?: Result['columns'];
  failedBatches: number;
  spotChecks: number;
}

/** Runs SELECTs with each table replaced by rows written into the statement. It needs no privilege and no table. */
export class Shadows implements Stage {
  readonly #prepared = new Map<string, Prepared>();

  private constructor(
    readonly session: Session,
    private readonly context: Context,
    readonly dialect: Dialect,
  ) {}

  static async open(session: Session, context: Context): Promise<Shadows> {
    const { mode, target } = session.environment;
    const [server] =
      (await unlessRefused(
        session.query('SELECT @@collation_database AS collation, VERSION() AS version'),
      )) ?? [];
    const dialect = {
      jsonTable: true,
      mariadb: /mariadb/i.test(server?.version ?? ''),
      collation: server?.collation ?? 'utf8mb4_general_ci',
      mode,
    };
    // Early releases refuse a JSON null, and a proxy may refuse the whole function.
    const probe =
      target.features.jsonTable && (await attempt(session, selectOfRows([POSITION], [[null]], dialect)));
    const jsonTable = probe && !(probe instanceof StatementError) && probe.rows[0]?.[0] === null;
    return new Shadows(session, context, { ...dialect, jsonTable });
  }

  /** The same rows under another plan: a second opinion, as servers have faults of their own. */
  get unoptimized(): Stage {
    const { session } = this;
    const select: Stage['select'] = async (sql, databases) => {
      const [usual] = (await unlessRefused(session.query('SELECT @@optimizer_switch AS switches'))) ?? [];
      if (!usual?.switches) return this.select(sql, databases);
      await unlessRefused(
        session.set('optimizer_switch', `'${usual.switches.replace(TRANSFORMATIONS, '$1=off')}'`),
      );
      try {
        return await this.select(sql, databases);
      } finally {
        await unlessRefused(session.set('optimizer_switch', `'${usual.switches}'`));
      }
    };
    return { select };
  }

  async select(sql: string, databases: readonly TinyDatabase[]): Promise<(Result | StatementError)[]> {
    const prepared = this.#prepare(sql);
    const texts = databases.map((database) => this.#render(prepared, database));
    const together = texts.length > 1 && (await this.#inOneTrip(prepared, texts));
    if (together) return together;
    const results: (Result | StatementError)[] = [];
    for (const text of texts) {
      const last = results.at(-1);
      const result = last instanceof TimeLimitError ? last : await attempt(this.session, text);
      if (!(result instanceof StatementError)) prepared.columns = result.columns;
      results.push(result);
    }
    return results;
  }

  /** The values of some expressions on each row. Undefined for a row on which they fail. */
  async evaluate(
    columns: readonly Column[],
    rows: readonly Row[],
    expressions: readonly string[],
  ): Promise<(Row | undefined)[]> {
    if (rows.length === 0) return [];
    const source = selectOfRows(
      [...columns, POSITION],
      rows.map((row, at) => [...row, String(at)]),
      this.dialect,
    );
    const result = await attempt(
      this.session,
      `SELECT ${expressions.join(', ')} FROM (${source}) rows_ ORDER BY position_`,
    );
    if (!(result instanceof StatementError)) {
      return result.rows.map((row) =>
        row.map(
          (cell, at) => cell?.toString(result.columns[at]!.kind === 'binary' ? 'latin1' : 'utf8') ?? null,
        ),
      );
    }
    // An error with no rows at all is the expression's own, and no value's.
    const broken = async () =>
      (await attempt(
        this.session,
        `SELECT ${expressions.join(', ')} FROM (${selectOfRows(columns, [], this.dialect)}) rows_`,
      )) instanceof StatementError;
    if (rows.length === 1 || (await broken())) return rows.map(() => undefined);
    const half = Math.ceil(rows.length / 2);
    return [
      ...(await this.evaluate(columns, rows.slice(0, half), expressions)),
      ...(await this.evaluate(columns, rows.slice(half), expressions)),
    ];
  }

  /** For each row, `1`, `0` or `n` for each condition over `c0`, `c1`…, or `e` where they fail. */
  async truths(
    columns: readonly Column[],
    rows: readonly Row[],
    conditions: readonly string[],
  ): Promise<string[] | undefined> {
    const named = columns.map((column, at) => ({ ...column, name: `c${at}` }));
    const answers = await this.evaluate(
      named,
      rows,
      conditions.map((condition) => `CASE WHEN (${condition}) THEN 1 WHEN NOT (${condition}) THEN 0 END`),
    );
    if (answers.every((answer) => !answer)) return undefined;
    return answers.map(
      (answer) => answer?.map((truth) => truth ?? 'n').join('') ?? 'e'.repeat(conditions.length),
    );
  }

  asStored(sql: string, type: ColumnType): string {
    // Storing rounds, where a cast to an integer would cut a string's fraction off.
    return cast(
      `(${sql})`,
      type.family === 'integer'
        ? { family: 'decimal', name: 'decimal', length: 65 }
        : carrier(type, this.dialect),
    );
  }

  /** Many trials as the branches of one UNION ALL. Servers have faults there, so the first batches are spot-checked. */
  async #inOneTrip(prepared: Prepared, texts: readonly string[]): Promise<Result[] | undefined> {
    const { columns, facts, failedBatches } = prepared;
    const { root } = facts.statement;
    if (!columns || failedBatches >= MOST_FAILED_BATCHES) return undefined;
    const limit = isQuery(root) && !root.limit && root.kind !== 'parenthesized' ? NO_LIMIT : '';
    const names = new Set(columns.map(({ name }) => name.toLowerCase()));
    const usable = names.size === columns.length && [...names].every((name) => /^[^]{0,63}\S$/.test(name));
    const renamed = usable ? '' : ` (${columns.map((_, at) => `c${at}`).join()})`;
    const branches = texts.map(
      (text, at) => `SELECT ${at}, trial_.* FROM (${text}${limit}) trial_${renamed}`,
    );
    const joint = await attempt(this.session, branches.join(' UNION ALL '));
    if (joint instanceof StatementError) return void prepared.failedBatches++;

    const results = texts.map(() => ({ columns, rows: [] as RawRow[] }));
    for (const [trial, ...row] of joint.rows) results[Number(trial)]!.rows.push(row);
    const fullest = results.reduce((one, other) => (other.rows.length > one.rows.length ? other : one));
    if (prepared.spotChecks++ >= SPOT_CHECKS) return results;
    const alone = await attempt(this.session, texts[results.indexOf(fullest)]!);
    const bagOf = ({ rows }: Result) => String(rows.map((row) => row.map(String)).sort());
    if (!(alone instanceof StatementError) && bagOf(alone) === bagOf(fullest)) return results;
    prepared.failedBatches = MOST_FAILED_BATCHES;
    return undefined;
  }

  #prepare(sql: string): Prepared {
    let prepared = this.#prepared.get(sql);
    if (!prepared) {
      const facts = analyse(sql, this.context);
      const names = namesIn(facts);
      const positions = new Map(
        facts.sources.map((source) => [source, positionsNeeded(facts, source, names)]),
      );
      this.#prepared.set(sql, (prepared = { facts, positions, failedBatches: 0, spotChecks: 0 }));
    }
    return prepared;
  }

  #render({ facts, positions }: Prepared, database: TinyDatabase): string {
    return replaceTables(facts, (table: Table, source) => {
      const needed = positions.get(source)!;
      const rows = database.get(table)?.map((row) => needed.map((at) => row[at]!)) ?? [];
      return `(${selectOfRows(
        needed.map((at) => table.columns[at]!),
        rows,
        this.dialect,
      )})`;
    });
  }
}

export function namesIn({ statement, mode }: Facts): Set<string> {
  return new Set(tokenize(statement.text, mode).map((token) => valueOf(token, mode).toLowerCase()));
}

export function isStarred(facts: Facts, { block }: Source): boolean {
  if (facts.all('join').some(({ style }) => style === 'natural')) return true;
  return (
    block.kind === 'select' &&
    block.items.some(({ kind }) => kind === 'star') &&
    facts.parentOf(block)?.kind !== 'exists'
  );
}

/** The columns that the statement could mean, whatever their place in it. Leaving the rest out makes trials quick. */
function positionsNeeded(facts: Facts, source: Source, names: ReadonlySet<string>): number[] {
  const starred = isStarred(facts, source);
  const needed = source.columns.filter(
    ({ name, stored }) => names.has(name.toLowerCase()) || (starred && !stored?.invisible),
  );
  return needed.length > 0 ? needed.map(({ position }) => position) : [0];
}
