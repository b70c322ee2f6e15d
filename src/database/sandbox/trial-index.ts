import type { IndexDefinition } from '../../engines/engine.js';
import { backquote, nameLiteral, qualified } from '../../sql/quote.js';
import { NO_PRIVILEGE, StatementError, unlessRefused } from '../failures.js';
import type { Session } from '../session.js';
import { isTable } from '../statistics.js';
import type { TableName } from '../table-names.js';
import type { Sandbox } from './sandbox.js';
import { askWhereStored, onShard, shardsOf, type Shard } from './spider-shards.js';

/** One index on trial: on the server, and on each shard where the server does not forward DDL. */
export class TrialIndex {
  state: 'absent' | 'hidden' | 'visible' = 'absent';
  readonly table: TableName;
  readonly #session: Session;
  readonly #index: IndexDefinition;
  #shards: Shard[] = [];

  constructor(
    private readonly sandbox: Sandbox,
    advised: IndexDefinition,
    readonly name: string,
  ) {
    this.#session = sandbox.session;
    this.#index = { ...advised, name };
    this.table = { schema: advised.schema, name: advised.table };
  }

  /** Builds it, hidden where the engine can hide an index. A refusal throws StatementError. */
  async create(): Promise<void> {
    const { engine, budget } = this.#session;
    const hidden = this.#hidingWord;
    if (!engine.createIndex(this.#index)) throw new StatementError(`${engine.title} has no such index.`);
    this.#shards = await shardsOf(this.#session, this.table);
    const change = {
      what: `the trial index ${this.name} on ${this.table.name}`,
      cleanup: this.#everywhere((index) => engine.dropIndex(index)).reverse(),
    };
    await this.sandbox.journal.willMake(change);
    let made = 0;
    try {
      await this.#keepForeignKeyIndexes();
      // Half of what is left, so that there is still time to measure with it.
      const deadline = budget.remainingMs / 2;
      for (const sql of this.#everywhere((index) => `${engine.createIndex(index)} ${hidden ?? ''}`.trim())) {
        await this.#session.run(sql, { limitMs: budget.remainingMs - deadline });
        made++;
      }
    } catch (error) {
      // An account that may not create an index may not drop one either, which would look like a failed clean-up.
      if (made === 0 && error instanceof StatementError && NO_PRIVILEGE.has(error.errno))
        await this.sandbox.journal.neverMade(change);
      throw error;
    }
    this.state = hidden ? 'hidden' : 'visible';
  }

  async drop(): Promise<void> {
    await this.#run(this.#everywhere((index) => this.#session.engine.dropIndex(index)).reverse());
    this.state = 'absent';
  }

  async setVisible(visible: boolean): Promise<void> {
    const { engine } = this.#session;
    if (visible === (this.state === 'visible')) return;
    if (!this.#hidingWord) return this.drop();
    await this.#run(this.#everywhere((index) => engine.setIndexVisible!(index, visible)));
    this.state = visible ? 'visible' : 'hidden';
  }

  /** Summed over the shards. Undefined when the account may not read InnoDB's statistics. */
  async sizeBytes(): Promise<number | undefined> {
    const size = `SELECT SUM(stat_value) * @@innodb_page_size FROM mysql.innodb_index_stats
      WHERE index_name = '${this.name}' AND stat_name = 'size'`;
    const sizes = await unlessRefused(askWhereStored(this.#session, this.table, () => size));
    return sizes?.reduce((sum, bytes) => sum + Number(bytes ?? 0), 0) || undefined;
  }

  /** INVISIBLE or IGNORED: the word that ends the engine's ALTER INDEX also ends its CREATE INDEX. */
  get #hidingWord(): string | undefined {
    const { engine, features } = this.#session.environment.target;
    return features.invisibleIndexes
      ? engine.setIndexVisible?.(this.#index, false).split(' ').at(-1)
      : undefined;
  }

  /** A statement for each shard, then for the server itself. */
  #everywhere(ddl: (index: IndexDefinition) => string): string[] {
    const onShards = this.#shards.map((shard) =>
      onShard(
        this.#session,
        shard,
        ddl({ ...this.#index, schema: shard.table.schema, table: shard.table.name }),
      ),
    );
    return [...onShards, ddl(this.#index)];
  }

  async #run(statements: readonly string[]): Promise<void> {
    for (const sql of statements) await this.#session.run(sql);
  }

  /**
   * The server drops the index that it made for a foreign key as soon as another could serve, and that other can
   * then not be dropped (error 1553). An index that has been renamed, even to its own name, is never dropped so.
   */
  async #keepForeignKeyIndexes(): Promise<void> {
    const leads = `LOWER(COLUMN_NAME) = ${nameLiteral(this.#index.columns[0]?.name.toLowerCase() ?? '')}`;
    const atRisk = (
      table: TableName,
    ) => `SELECT GROUP_CONCAT(HEX(INDEX_NAME)) FROM information_schema.STATISTICS
      WHERE ${isTable(table)} AND SEQ_IN_INDEX = 1 AND NON_UNIQUE = 1 AND ${leads} AND EXISTS (
        SELECT 1 FROM information_schema.KEY_COLUMN_USAGE
        WHERE ${isTable(table)} AND REFERENCED_TABLE_NAME IS NOT NULL AND ORDINAL_POSITION = 1 AND ${leads})`;
    const answers = await askWhereStored(this.#session, this.table, atRisk);
    for (const [position, names] of answers.entries()) {
      const shard = this.#shards[position];
      for (const hex of names?.split(',') ?? []) {
        const name = backquote(Buffer.from(hex, 'hex').toString());
        const rename = `ALTER TABLE ${qualified(shard?.table ?? this.table)} RENAME INDEX ${name} TO ${name}`;
        await this.#session.run(shard ? onShard(this.#session, shard, rename) : rename);
      }
    }
  }
}
