import type { Table } from '../catalog/catalog.js';
import { whyNotAutomatic } from '../catalog/shard-context.js';
import type { IndexDefinition } from '../engines/engine.js';
import { estimateCost } from '../facts/cost/estimate.js';
import { analyse, type Facts } from '../facts/facts.js';
import { precheck } from '../gate/precheck.js';
import { asIndex, defineIndex, estimatedSize, madeRedundant, repeatedIndex } from '../indexes/definition.js';
import { adviseSharedIndexes } from '../indexes/shared.js';
import { RULES } from '../rules/list.js';
import { searchRewrites, steeringsOf, type Rewrite } from '../rules/search.js';
import type { Language } from '../support/language.js';
import type { Board } from './board.js';
import type { Assumption } from './candidate.js';
import type { PlannedIndex, Proposal } from './entry.js';
import type { Settings } from './settings.js';

/** The built-in advisors of one case: the rules and the index advisor. */
export class Proposer {
  /** The rules whose conditions held in any statement that was searched. */
  readonly matched = new Set<string>();
  /** A model's indexes, which are offered to every statement that uses their table. */
  readonly extra: PlannedIndex[] = [];
  readonly #advice = new Map<string, { index: PlannedIndex; alternative: boolean }[]>();
  readonly #facts = new Map<string, Facts>();
  readonly #costs = new Map<string, number>();
  readonly #assumptions = new Map<string, Assumption>();
  readonly #costliest: readonly Table[];

  constructor(
    private readonly facts: Facts,
    private readonly board: Board,
    private readonly settings: Settings,
    private readonly language: Language,
    /** The request's other statements, with which an index may be shared. */
    private readonly neighbours: readonly string[],
  ) {
    this.#facts.set(facts.statement.text, facts);
    const rows = ({ statistics }: Table) => statistics?.rows ?? 0;
    this.#costliest = facts.tables.toSorted((a, b) => rows(b) - rows(a)).slice(0, settings.max_tables);
  }

  factsOf(sql: string): Facts {
    if (!this.#facts.has(sql)) this.#facts.set(sql, analyse(sql, this.facts.context));
    return this.#facts.get(sql)!;
  }

  /** Rewrites of the original, or of the best so far. */
  rewritesOf(base: Proposal, facts = this.factsOf(base.sql)): Proposal[] {
    const { rewrites, matched } = searchRewrites(facts);
    for (const id of matched) this.matched.add(id);
    return rewrites
      .filter(({ sql }) => sql !== this.board.original.sql)
      .map((each) => this.#proposalOf(each, base));
  }

  /** The unconditional rewrites that the rules offer once these indexes exist. */
  rewritesGiven(indexes: readonly PlannedIndex[]): Promise<Proposal[]> {
    const { unchanged } = this.board;
    const rewrites = this.rewritesOf(unchanged, this.#factsGiven(unchanged.sql, indexes));
    return this.#prechecked(rewrites.filter(({ assumptions }) => assumptions?.length === 0));
  }

  /** A statement with each hint that might steer its plan. */
  steeringsOf(base: Proposal, indexes: readonly PlannedIndex[]): Promise<Proposal[]> {
    const unhinted = base.unhinted ?? base.sql;
    const forms = steeringsOf(this.#factsGiven(base.sql, indexes));
    return this.#prechecked(forms.map((form) => ({ ...this.#proposalOf(form, base), unhinted })));
  }

  /** The rows that a statement is expected to read with today's indexes. */
  costOf({ sql }: Pick<Proposal, 'sql'>): number {
    return this.#estimate(sql, []);
  }

  /** The same, with those that are advised for it and may be built. */
  costWithIndexes({ sql }: Pick<Proposal, 'sql'>): number {
    return this.#estimate(
      sql,
      this.advisedFor({ sql }).filter(({ adviceOnly }) => !adviceOnly),
    );
  }

  /** The set that the advisor would give a statement with nothing to measure on. */
  advisedFor({ sql }: Pick<Proposal, 'sql'>): PlannedIndex[] {
    return this.#adviceOn(sql).flatMap(({ index, alternative }) => (alternative ? [] : index));
  }

  /** All that are worth a trial with a statement, the most promising first. */
  indexesFor({ sql }: Pick<Proposal, 'sql'>, withExtra = true): PlannedIndex[] {
    const advised = this.#adviceOn(sql).map(({ index }) => index);
    if (!withExtra || this.extra.length === 0) return advised;
    const { tables } = this.factsOf(sql);
    const relevant = this.extra.filter(({ definition }) => tables.includes(this.tableOf(definition)));
    return [...new Set([...advised, ...relevant])];
  }

  /** Puts an index on the board, behind the gate on DDL for tables whose shard evidence has gaps. */
  plan(index: PlannedIndex): PlannedIndex {
    const table = this.tableOf(index.definition);
    const sizeBytes = estimatedSize(table, index.definition);
    // DDL that names no database also fits a staging copy.
    const isCurrent = index.definition.schema === this.facts.context.catalog.database;
    const definition = isCurrent ? { ...index.definition, schema: undefined } : index.definition;
    return this.board.plan({ ...index, definition, sizeBytes, adviceOnly: whyNotAutomatic(table) });
  }

  /** Without its last column. Undefined when nothing would be left that the table does not have. */
  narrowed({ definition: wide, origin }: PlannedIndex): PlannedIndex | undefined {
    const table = this.tableOf(wide);
    if (wide.columns.length === 1) return undefined;
    const { name, columns } = defineIndex(table, wide.columns.slice(0, -1));
    const definition = { ...wide, name, columns };
    if (repeatedIndex(table, definition)) return undefined;
    const names = columns.map((column) => column.name).join(', ');
    const hitPath = { en: `${table.name}: finds rows by ${names}.`, zh: `${table.name}：按 ${names} 查找。` };
    return this.plan({ definition, origin, hitPath: hitPath[this.language] });
  }

  duplicates({ definition }: PlannedIndex): boolean {
    return definition.scope !== 'global' && repeatedIndex(this.tableOf(definition), definition) !== undefined;
  }

  madeRedundantBy({ definition }: PlannedIndex): string[] {
    return madeRedundant(this.tableOf(definition), definition);
  }

  tableOf({ schema, table: name }: IndexDefinition): Table {
    const named = this.facts.tables.filter((table) => table.name === name);
    const wanted = schema ?? this.facts.context.catalog.database;
    return named.find((table) => table.schema === wanted) ?? named[0]!;
  }

  #estimate(sql: string, indexes: readonly PlannedIndex[]): number {
    const key = `${indexes.length} ${sql}`;
    const added = indexes.map(({ definition }) => ({
      table: this.tableOf(definition),
      index: asIndex(definition),
    }));
    if (!this.#costs.has(key)) this.#costs.set(key, estimateCost(this.factsOf(sql), added));
    return this.#costs.get(key)!;
  }

  #factsGiven(sql: string, indexes: readonly PlannedIndex[]): Facts {
    if (indexes.length === 0) return this.factsOf(sql);
    const { context } = this.facts;
    const catalog = context.catalog.mapTables((table) => {
      const added = indexes.filter(({ definition }) => this.tableOf(definition) === table);
      return { ...table, indexes: [...table.indexes, ...added.map(({ definition }) => asIndex(definition))] };
    });
    return analyse(sql, { ...context, catalog });
  }

  async #prechecked(proposals: readonly Proposal[]): Promise<Proposal[]> {
    const refusals = await Promise.all(proposals.map(({ sql }) => precheck(this.facts, sql, true)));
    return proposals.filter((_, at) => !refusals[at]);
  }

  #adviceOn(sql: string) {
    if (!this.settings.indexes) return [];
    const advice =
      this.#advice.get(sql) ??
      adviseSharedIndexes(this.factsOf(sql), this.neighbours)
        .filter(({ table }) => this.#costliest.includes(table))
        .map(({ index: definition, reason, alternative }) => ({
          index: this.plan({ definition, origin: 'index_advisor', hitPath: reason[this.language] }),
          alternative,
        }));
    this.#advice.set(sql, advice);
    return advice;
  }

  #proposalOf(rewrite: Rewrite, base: Proposal): Proposal {
    const rules = [...new Set([...(base.rules ?? []), ...rewrite.rules])];
    const summaries = rewrite.rules.map((id) => RULES.find((rule) => rule.id === id)!.summary[this.language]);
    const end = this.language === 'en' ? '. ' : '。';
    const inBase = (name: string) => (/^\d+$/.test(name) ? base.placeholders[Number(name) - 1]! : name);
    return {
      origin: 'rules',
      sql: rewrite.sql,
      placeholders: rewrite.placeholders.map(inBase),
      rules,
      strategy: `${base.strategy ?? ''} ${summaries.join(end)}${end}`.trim(),
      risks: base.risks,
      assumptions: [
        ...(base.assumptions ?? []),
        ...rewrite.assumptions.map((each) => this.#assumptionOf(each)),
      ],
      byRule: base.byRule,
      safeBet: base.safeBet && rewrite.safeBet,
      steering: base.steering || rewrite.steering,
    };
  }

  /** Rewrites share one object for each assumption, so its check is run once. */
  #assumptionOf({ rule, statement, check }: Rewrite['assumptions'][number]): Assumption {
    if (!this.#assumptions.has(check))
      this.#assumptions.set(check, { rule, text: statement[this.language], check_sql: check });
    return this.#assumptions.get(check)!;
  }
}
