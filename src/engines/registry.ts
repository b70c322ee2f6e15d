import { UserError } from '../support/errors.js';
import type { Engine, Features, Query, Target } from './engine.js';
import { cell } from './explain/cells.js';
import type { Layouts } from './layout.js';
import { mariadb } from './mariadb.js';
import { mysql } from './mysql.js';
import { oceanbase } from './oceanbase.js';
import { polardbx } from './polardbx.js';
import { shardingsphere } from './shardingsphere.js';
import { spider } from './spider.js';
import { orElse } from './standard.js';
import { tdsql } from './tdsql.js';
import { tidb } from './tidb.js';
import { vitess } from './vitess.js';
import { wordsOf } from './words.js';

/** In the order they are tried: an engine comes before any that it is built on. */
export const ENGINES: readonly Engine[] = [
  shardingsphere,
  vitess,
  tidb,
  oceanbase,
  polardbx,
  spider,
  tdsql,
  mariadb,
  mysql,
];

export function engineNamed(name: string): Engine {
  const wanted = name.toLowerCase().replace(/[^a-z]/g, '');
  const engine = ENGINES.find((candidate) => candidate.name === wanted);
  if (engine) return engine;
  const known = ENGINES.map((candidate) => candidate.name).sort();
  throw new UserError(`Unknown engine "${name}". Choose one of: ${known.join(', ')}.`);
}

/** The engine that some DDL was written for: MySQL unless it shows otherwise. */
export function engineOfDdl(ddl: string): Engine {
  const words = wordsOf(ddl);
  return ENGINES.find((engine) => engine.recognizesDdl(words)) ?? mysql;
}

/** A Vitess VSchema or ShardingSphere's rules, with the engine that they belong to. Undefined for any other text. */
export function readShardRules(text: string): { engine: Engine; layouts: Layouts } | undefined {
  for (const engine of ENGINES) {
    const layouts = engine.sharding?.readRules?.(text);
    if (layouts) return { engine, layouts };
  }
  return undefined;
}

/** An engine with no server to ask, or with only its version known. */
export function assumedTarget(engine: Engine, version?: string): Target {
  return { engine, version, features: engine.features(version) };
}

/** Asks a server what it is and what it can do. `chosen` is the engine that the user named. */
export async function detectTarget(query: Query, chosen?: Engine): Promise<Target> {
  const version = cell((await query('SELECT VERSION() AS version'))[0] ?? {}, 'version');
  const comment = await orElse(undefined, async () =>
    cell((await query('SELECT @@version_comment AS comment'))[0] ?? {}, 'comment'),
  );
  const engine = chosen ?? (await recognize(`${version ?? ''} ${comment ?? ''}`, query));
  const features = { ...engine.features(version) };
  for (const feature of engine.probedFeatures ?? []) {
    const probe = PROBES[feature];
    if (probe) features[feature] = await orElse(false, async () => Array.isArray(await query(probe)));
  }
  return { engine, version, features };
}

const PROBES: Partial<Record<keyof Features, string>> = {
  cte: 'WITH probe AS (SELECT 1 AS n) SELECT n FROM probe',
  lateral: 'SELECT b.n FROM (SELECT 1 AS n) a, LATERAL (SELECT a.n) b',
  windows: 'SELECT ROW_NUMBER() OVER (ORDER BY n) FROM (SELECT 1 AS n) a',
  jsonTable: "SELECT n FROM JSON_TABLE('[1]', '$[*]' COLUMNS (n INT PATH '$')) a",
  indexHints: 'SELECT STRAIGHT_JOIN 1',
};

async function recognize(banner: string, query: Query): Promise<Engine> {
  for (const engine of ENGINES) {
    if (await orElse(false, () => engine.recognizesServer(banner, query))) return engine;
  }
  return mysql;
}
