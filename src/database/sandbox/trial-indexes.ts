import type { IndexDefinition } from '../../engines/engine.js';
import type { Plan, PlanStep } from '../../engines/plan.js';
import { applyEdits } from '../../sql/edits.js';
import { parseStatement } from '../../sql/parse.js';
import { backquote } from '../../sql/quote.js';
import type { Statement } from '../../sql/tree.js';
import type { Definition } from '../definitions.js';
import { StatementError, unlessRefused } from '../failures.js';
import { indexKey } from '../index-key.js';
import type { Session } from '../session.js';
import { nameOf, sameTable, storedTableRefs, type TableName } from '../table-names.js';
import type { Sandbox } from './sandbox.js';
import { TrialIndex } from './trial-index.js';
import { trialIndexName } from './trial-names.js';

export interface BuiltIndex {
  readonly index: IndexDefinition;
  readonly size_bytes?: number | undefined;
  readonly build_ms?: number;
  /** Why the server would not build it. */
  readonly refusal?: string;
}

/** With one of these in a hint comment, the server disregards IGNORE INDEX. */
const INDEX_HINT = /\/\*\+[^]*\b\w*INDEX\s*\(/i;

/**
 * The indexes on trial for one statement. Each is built once, and any subset can be switched on.
 * On MySQL 8 they stay invisible to everyone else. Elsewhere they are visible while they are on.
 */
export class TrialIndexes {
  readonly #pool = new Map<string, { trial: TrialIndex; built: BuiltIndex }>();
  /** Whether this session alone sees invisible indexes now. Undefined where the engine has no such switch. */
  #seesHidden: boolean | undefined;

  private constructor(
    private readonly sandbox: Sandbox,
    private readonly sessions: readonly Session[],
    private readonly definitions: readonly Definition[],
  ) {}

  /** `reader` and the sandbox's own session both get to use the indexes. */
  static async open(sandbox: Sandbox, reader: Session, definitions: readonly Definition[]) {
    const indexes = new TrialIndexes(sandbox, [reader, sandbox.session], definitions);
    if (!reader.engine.sharded) await unlessRefused(indexes.#seeHidden(false));
    return indexes;
  }

  async build(index: IndexDefinition): Promise<BuiltIndex> {
    return { ...(await this.#entry(index)).built, index };
  }

  /** Switches exactly `wanted` on, and gives the text to run in place of `sql`. */
  async use(sql: string, wanted: readonly IndexDefinition[]): Promise<string> {
    const on = new Set<TrialIndex>();
    for (const index of wanted) {
      const { trial, built } = await this.#entry(index);
      if (built.refusal) throw new StatementError(`${index.name} could not be built. ${built.refusal}`);
      if (trial.state === 'absent') await trial.create();
      on.add(trial);
      // A hint may name the index.
      sql = sql.replace(/[\p{L}\p{N}_]+/gu, (word) => (word === index.name ? trial.name : word));
    }
    const existing = [...this.#pool.values()]
      .map(({ trial }) => trial)
      .filter(({ state }) => state !== 'absent');
    if (this.#seesHidden === undefined) {
      for (const trial of existing) await trial.setVisible(on.has(trial));
      return sql;
    }
    await this.#seeHidden(on.size > 0);
    if (on.size === 0) return sql;
    const statement = parseStatement(sql, this.sandbox.session.environment.mode);
    return this.#hide(
      statement,
      existing.filter((trial) => !on.has(trial)),
    );
  }

  /** Drops all but `kept`. Even a hidden index slows a write down. */
  async keepOnly(kept: readonly IndexDefinition[]): Promise<void> {
    for (const [key, { trial }] of this.#pool) {
      if (trial.state !== 'absent' && !kept.some((index) => this.#keyOf(index) === key)) await trial.drop();
    }
  }

  /** A plan with the names that the indexes have in `used`. */
  asAdvised(plan: Plan, used: readonly IndexDefinition[]): Plan {
    const names = new Map(used.map((index) => [this.#pool.get(this.#keyOf(index))?.trial.name, index.name]));
    const rename = (step: PlanStep): PlanStep => ({
      ...step,
      index: step.index?.replace(/\w+/g, (word) => names.get(word) ?? word),
      children: step.children.map(rename),
    });
    return { ...plan, root: rename(plan.root) };
  }

  #keyOf(index: IndexDefinition): string {
    return indexKey({ ...index, schema: index.schema ?? this.sandbox.session.environment.database });
  }

  async #entry(index: IndexDefinition) {
    const key = this.#keyOf(index);
    const known = this.#pool.get(key);
    if (known) return known;
    const trial = new TrialIndex(
      this.sandbox,
      index,
      trialIndexName(this.sandbox.journal.record.id, this.#pool.size),
    );
    let refusal: string | undefined;
    const started = performance.now();
    await unlessRefused(trial.create(), (error) => (refusal = error.message));
    const build_ms = Math.round(performance.now() - started);
    const built = refusal ? { index, refusal } : { index, build_ms, size_bytes: await trial.sizeBytes() };
    this.#pool.set(key, { trial, built });
    return { trial, built };
  }

  async #seeHidden(sees: boolean): Promise<void> {
    if (sees === this.#seesHidden) return;
    for (const session of this.sessions) {
      await session.set('optimizer_switch', `'use_invisible_indexes=${sees ? 'on' : 'off'}'`);
    }
    this.#seesHidden = sees;
  }

  /** The switch shows every invisible index, so IGNORE INDEX hides the rest. One that no hint reaches is dropped. */
  async #hide({ text, root }: Statement, unwanted: readonly TrialIndex[]): Promise<string> {
    const refs = storedTableRefs(root);
    const plainDelete = root.kind === 'delete' && root.targets.length === 0 ? root.from : undefined;
    const hintable = refs.filter(
      (ref) => ref !== plainDelete && !(root.kind === 'insert' && ref === root.table),
    );
    const throughView = this.definitions.some(({ kind }) => kind === 'view');
    for (const trial of unwanted) {
      const isDeletedFrom = plainDelete?.kind === 'table' && sameTable(nameOf(plainDelete), trial.table);
      if (throughView || isDeletedFrom || INDEX_HINT.test(text)) await trial.drop();
    }
    const edits = hintable.flatMap((ref) => {
      const table = {
        schema: ref.schema?.text ?? this.sandbox.session.environment.database,
        name: ref.name.text,
      };
      const trials = unwanted.filter((trial) => trial.state !== 'absent' && sameTable(trial.table, table));
      const names = [...trials.map(({ name }) => backquote(name)), ...this.#usersInvisibleIndexes(table)];
      return names.length > 0
        ? { start: ref.end, end: ref.end, text: ` IGNORE INDEX (${names.join(', ')})` }
        : [];
    });
    return applyEdits(text, edits);
  }

  #usersInvisibleIndexes(table: TableName): string[] {
    const ddl = this.definitions.find((definition) => sameTable(definition, table))?.ddl ?? '';
    return [...ddl.matchAll(/^ +(?:\w+ )?KEY (`.+?`) \(.*\/\*!80000 INVISIBLE \*\//gm)].map(
      (match) => match[1]!,
    );
  }
}
