import { readFileSync } from 'node:fs';
import { onTestFinished } from 'vitest';
import { modelAdvisors } from '../../src/agents/advisors.js';
import type { Brief } from '../../src/agents/contracts.js';
import { readCatalog } from '../../src/catalog/read-catalog.js';
import { assumedTarget, engineNamed } from '../../src/engines/registry.js';
import type { ModelConfig } from '../../src/models/config.js';
import { openModel } from '../../src/models/open.js';
import { startScriptedModel, type Script } from '../models/scripted-server.js';
import { tempFolder } from '../support/cli.js';

const SHOP_DDL = readFileSync(new URL('../../fixtures/shop/schema.sql', import.meta.url), 'utf8');
export const SQL = "SELECT id FROM orders WHERE DATE(created_at) = '2025-03-01'";
export const REWRITE = "SELECT id FROM orders WHERE created_at >= '2025-03-01' AND created_at < '2025-03-02'";

export function briefFor(sql = SQL, changes: Partial<Brief> = {}, ddl = SHOP_DDL): Brief {
  const words = new Set(sql.match(/\w+|\*/g));
  return {
    language: 'en',
    round: 1,
    sql,
    target: assumedTarget(engineNamed('mysql')),
    relations: readCatalog([ddl])
      .catalog.tables.filter(({ name }) => words.has(name))
      .map((relation) => ({
        relation,
        used: relation.columns.map(({ name }) => name).filter((name) => words.has(name) || words.has('*')),
      })),
    distributed: { engine: 'mysql', sharded: false, tables: [], operators: [], missing_info: [] },
    matched: [],
    ruleIds: ['DATE_TO_RANGE'],
    attempts: [],
    ...changes,
  };
}

/** The sub-agents on a scripted server, until the test ends. */
export async function scriptedAdvisors(
  script: Script,
  { always, signal, ...config }: Partial<ModelConfig> & { always?: boolean; signal?: AbortSignal } = {},
) {
  const server = await startScriptedModel(script);
  onTestFinished(() => server.close());
  const model = await openModel({ ...server.config, ...config });
  const forCase = (folder = tempFolder()) => modelAdvisors(model, { folder, title: 'test', always, signal });
  return { advisors: forCase(), forCase, requests: server.requests };
}
