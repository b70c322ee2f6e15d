import type { Engine } from '../engines/engine.js';
import { operatorsOf } from '../engines/plan-steps.js';
import type { Plan } from '../engines/plan.js';
import type { Localized } from '../support/language.js';
import type { DistributedContext, ShardEvidence } from './shard-evidence.js';

interface TableEvidence {
  readonly name: string;
  /** Absent for a table that the statement names and nothing describes. */
  readonly shards?: ShardEvidence;
}

const UNAVAILABLE: ShardEvidence = {
  shard_keys: [],
  shard_key_source: 'missing',
  metadata_status: 'unavailable',
  indexes: [],
};

/** The shard evidence for a statement that uses `tables`. */
export function distributedContextOf(
  { name: engine, sharded }: Engine,
  tables: readonly TableEvidence[],
  plan?: Plan,
): DistributedContext {
  const operators = plan ? operatorsOf(plan) : [];
  if (!sharded) return { engine, sharded, tables: [], operators, missing_info: [] };
  const byName = new Map(tables.map(({ name, shards = UNAVAILABLE }) => [name, { table: name, ...shards }]));
  const gaps = [...byName.values()].flatMap((table) => gapsIn(table).map((gap) => `${table.table}.${gap}`));
  return {
    engine,
    sharded,
    tables: [...byName.values()],
    operators,
    missing_info: plan ? gaps : [...gaps, 'plan'],
  };
}

function gapsIn({ shard_key_source, indexes }: ShardEvidence): string[] {
  const unscoped = indexes.filter(({ index_scope }) => index_scope === 'local_unknown');
  return [
    ...(shard_key_source === 'missing' ? ['shard_key'] : []),
    ...unscoped.map(({ name }) => `${name}.index_scope`),
  ];
}

/** The tables whose shard key, or the scope of one of whose indexes, is unknown. */
export function missingContextOf({ tables }: DistributedContext): string[] {
  return tables.filter((table) => gapsIn(table).length > 0).map(({ table }) => table);
}

/** Why DDL on a table is only advice. Undefined when it may run automatically. */
export function whyNotAutomatic({ name, shards }: TableEvidence): Localized | undefined {
  if (!shards || gapsIn(shards).length === 0) return undefined;
  return shards.shard_key_source === 'missing'
    ? {
        en: `The shard key of ${name} is unknown, so an index on it is only advice. Confirm the key to have it tried.`,
        zh: `${name} 的分片键未知，因此其索引仅作为建议。确认分片键后即可试建。`,
      }
    : {
        en: `It is unknown whether the indexes of ${name} are local or global, so a new one is only advice. Confirm their scope to have it tried.`,
        zh: `无法确定 ${name} 的索引是本地索引还是全局索引，因此新索引仅作为建议。确认索引范围后即可试建。`,
      };
}
