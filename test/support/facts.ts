import { expect } from 'vitest';
import { readCatalog } from '../../src/catalog/read-catalog.js';
import { shardEvidenceOf } from '../../src/catalog/shard-evidence-of.js';
import { assumedTarget, engineNamed } from '../../src/engines/registry.js';
import { analyse, type Context } from '../../src/facts/facts.js';
import { sqlModeOf } from '../../src/sql/mode.js';
import { SHOP_SCHEMA, SHOP_SPIDER_SCHEMA } from './shop.js';

export interface Setting {
  /** DDL. The shop by default, sharded when the engine is. */
  readonly schema?: string;
  readonly engine?: string;
  readonly version?: string;
  readonly timeZone?: string;
  readonly sqlMode?: string;
}

export function contextOf({
  schema,
  engine: name = 'mysql',
  version,
  timeZone,
  sqlMode,
}: Setting = {}): Context {
  const engine = engineNamed(name);
  const { catalog } = readCatalog([schema ?? (engine.sharded ? SHOP_SPIDER_SCHEMA : SHOP_SCHEMA)]);
  return {
    catalog: catalog.mapTables((table) => ({ ...table, shards: shardEvidenceOf(engine, table) })),
    target: assumedTarget(engine, version),
    timeZone,
    mode: sqlMode === undefined ? undefined : sqlModeOf(sqlMode),
  };
}

/** The facts of a statement whose names must all resolve. */
export function factsOf(sql: string, setting?: Setting) {
  const facts = analyse(sql, contextOf(setting));
  expect(facts.problems).toEqual([]);
  return facts;
}
