import type { Layout, Layouts } from './layout.js';
import type { Plan } from './plan.js';

export type Row = Readonly<Record<string, unknown>>;

/** Runs one statement and gives its rows by column name. The host supplies it: an engine does no I/O. */
export type Query = (sql: string) => Promise<readonly Row[]>;

export interface Features {
  readonly cte: boolean;
  readonly lateral: boolean;
  readonly windows: boolean;
  readonly jsonTable: boolean;
  /** Optimizer hints in `/*+` comments. */
  readonly hints: boolean;
  /** USE INDEX, FORCE INDEX and STRAIGHT_JOIN. */
  readonly indexHints: boolean;
  readonly invisibleIndexes: boolean;
  readonly descendingIndexes: boolean;
  readonly functionalIndexes: boolean;
}

/** An engine as one server runs it, or as it is assumed to be when there is no server. */
export interface Target {
  readonly engine: Engine;
  readonly version?: string;
  readonly features: Features;
}

export interface IndexDefinition {
  readonly name: string;
  readonly schema?: string;
  readonly table: string;
  /** The name of a `computed` part is the SQL of its expression. */
  readonly columns: readonly { name: string; length?: number; descending?: boolean; computed?: true }[];
  readonly scope?: 'local' | 'global';
  /** The table has a shard clause rather than a PARTITION BY. A global index must be declared the same way. */
  readonly hasShardClause?: boolean;
}
export type IndexName = Pick<IndexDefinition, 'name' | 'schema' | 'table'>;

/** The optimizer settings that a candidate may change for itself. None of them changes a result. */
export interface StatementSettings {
  /** `SET_VAR(name = value)` in a hint, or `SET STATEMENT name = value FOR …`. */
  readonly syntax: 'set_var' | 'set_statement';
  /** By lower-case name: the values allowed, without their quotes. */
  readonly allowed: ReadonlyMap<string, RegExp>;
}

/** A statement to stop. */
export interface Running {
  /** A string, because some engines use all 64 bits. */
  readonly connectionId: string;
  /** Unique text in a comment of the statement. Letters, digits, `-`, `_` and `:` only. */
  readonly tag: string;
}

export interface Engine {
  /** What `--engine` takes. */
  readonly name: string;
  readonly title: string;
  readonly sharded: boolean;

  /** `banner` is VERSION() and @@version_comment. A query that fails counts as "no". */
  recognizesServer(banner: string, query: Query): boolean | Promise<boolean>;
  /** Whether DDL, given as its words in upper case with one space between them, is in this dialect. */
  recognizesDdl(words: string): boolean;

  /** With no version, what a current release has. */
  features(version?: string): Features;
  /** Features that the version does not settle, so the server is asked. */
  readonly probedFeatures?: readonly (keyof Features)[];
  /** The constructs in a statement that the engine refuses whatever its version. `words` is as above. */
  refuses?(words: string): string[];
  readonly settings?: StatementSettings;

  /** Plans the statement without running it. */
  explain(sql: string, query: Query): Promise<Plan>;
  /** The plan in the rows of an EXPLAIN, or undefined when they are not in this engine's form. */
  readPlan(rows: readonly Row[]): Plan | undefined;

  /** Statements that limit each later statement of the session. Keep a client deadline as well. */
  timeLimit(milliseconds: number): string[];
  /** Stops a statement. `query` runs on another connection. */
  cancel(running: Running, query: Query): Promise<void>;

  /** Undefined when the engine has no DDL for that scope. */
  createIndex(index: IndexDefinition): string | undefined;
  dropIndex(index: IndexName): string;
  /** The statement that hides an index from the optimizer or shows it again. */
  setIndexVisible?(index: IndexName, visible: boolean): string;

  readonly sharding?: Sharding;
}

/** What is particular to an engine with shards. */
export interface Sharding {
  /** Reads the shard clauses of one CREATE TABLE. Undefined when they do not tell. */
  layoutOf(createTable: string): Layout | undefined;
  /** Asks the server about tables whose DDL does not tell the whole story. `fromDdl` is what it does tell. */
  discover?(query: Query, tables: readonly string[], fromDdl: Layouts): Promise<Layouts>;
  /** Reads the engine's own rule file, or gives undefined when the text is not one. */
  readRules?(text: string): Layouts | undefined;
  /** How many shards a comment in the statement sends it to, whatever its conditions say. Infinity is all. */
  shardsNamedBy?(sql: string): number | undefined;
  /** The documented scope of an index whose DDL names none. */
  defaultIndexScope(layout?: Layout): 'local' | 'global' | 'local_unknown';
  /** The server enforces every unique key over all shards, with or without the shard key in it. */
  readonly enforcesUniqueKeys: boolean;
  /** What finds rows by another column without asking every shard. */
  readonly globalLookup: 'global_index' | 'lookup_vindex' | 'lookup_table';
  /**
   * What plans a statement: a `router` goes by the conditions as written, an `optimizer` is built for shards and
   * infers the rest, and a `server` plans as if the rows were its own.
   */
  readonly coordinator: 'router' | 'optimizer' | 'server';
  /** The coordinator runs a join as one remote statement for each outer row. */
  readonly probesPerRow: boolean;
  /** All tables that are not split live on the same shard. */
  readonly keepsSinglesTogether?: boolean;
  /** Index DDL is not forwarded: it must run on every shard, then on the coordinator. */
  readonly indexesEachShard?: boolean;
}
