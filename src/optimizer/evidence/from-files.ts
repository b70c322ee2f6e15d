import { readCatalog } from '../../catalog/read-catalog.js';
import type { ShardSources } from '../../catalog/shard-evidence-of.js';
import type { Engine } from '../../engines/engine.js';
import { assumedTarget, engineNamed, engineOfDdl, readShardRules } from '../../engines/registry.js';
import { UserError } from '../../support/errors.js';
import type { OptimizeRequest } from '../request.js';
import { enrich, scriptOf, type Evidence } from './evidence.js';

/** The engine that the request names or implies, and what its files say about shards. */
export function statedBy(request: OptimizeRequest): ShardSources & { engine?: Engine } {
  const { shardRules, tableContext, confirmedKeys } = request;
  const rules = shardRules && readShardRules(shardRules.text);
  if (shardRules && !rules)
    throw new UserError(`${shardRules.name} is neither a Vitess VSchema nor ShardingSphere's rules.`);
  const name = request.engine ?? tableContext?.distributed_context?.engine;
  return {
    engine: name ? engineNamed(name) : rules?.engine,
    layouts: rules?.layouts,
    confirmed: confirmedKeys,
  };
}

/** Evidence from DDL and a `table_ctx.json`. It serves every statement of a request. */
export function evidenceFromFiles(request: OptimizeRequest): Evidence {
  const { schemas = [], tableContext = { tables: [], warnings: [] } } = request;
  const scripts = [...schemas, { name: 'table_ctx.json', text: scriptOf(tableContext) }];
  const { catalog, warnings } = readCatalog(scripts.map(({ text }) => text));
  const stated = statedBy(request);
  const engine = stated.engine ?? engineOfDdl(catalog.tables.map(({ ddl }) => ddl).join(';\n'));
  const named = (warning: string) => warning.replace(/^Schema (\d+)/, (_, n) => scripts[Number(n) - 1]!.name);
  return {
    context: {
      catalog: enrich(catalog, engine, tableContext, stated),
      target: assumedTarget(engine, tableContext.version),
    },
    tables: tableContext.tables,
    warnings: [...tableContext.warnings, ...warnings.map(named)],
  };
}
