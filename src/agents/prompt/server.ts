import type { DistributedContext } from '../../catalog/shard-evidence.js';
import type { Features, Target } from '../../engines/engine.js';
import type { ShardRouting } from '../../facts/routing/routing.js';
import type { Brief } from '../contracts.js';
import { firstOf, oneLine, titled, type Section } from './compose.js';

type FeatureNames = Partial<Record<keyof Features, string>>;

const SQL_FEATURES: FeatureNames = {
  cte: 'WITH',
  lateral: 'LATERAL',
  windows: 'window functions',
  hints: '/*+ */ hints',
  indexHints: 'FORCE INDEX and STRAIGHT_JOIN',
};

/** The modes that change how a statement is read. */
export function modeNames(mode: Brief['mode']): string[] {
  return [
    mode?.ansiQuotes && 'ANSI_QUOTES',
    mode?.pipesAsConcat && 'PIPES_AS_CONCAT',
    mode?.noBackslashEscapes && 'NO_BACKSLASH_ESCAPES',
    mode?.highNotPrecedence && 'HIGH_NOT_PRECEDENCE',
  ].filter((name) => typeof name === 'string');
}

export function serverSection({ target, mode }: Brief, notes: readonly string[] = []): Section {
  const { engine, version } = target;
  const modes = modeNames(mode);
  const name = [engine.title, version?.match(/^[\d.]+/)?.[0]].filter(Boolean).join(' ');
  return [
    titled('Server', [
      `${name}, ${engine.sharded ? 'sharded' : 'no shards'}.`,
      ...(modes.length > 0 ? [`sql_mode has ${modes.join(', ')}.`] : []),
      ...notes,
    ]),
  ];
}

/** What a rewrite may use on this server, and what pays there. */
export function rewriteNotes({ engine, features }: Target): string[] {
  const { settings, sharding } = engine;
  const having = (present: boolean) =>
    Object.entries(SQL_FEATURES)
      .filter(([feature]) => features[feature as keyof Features] === present)
      .map(([, name]) => name)
      .join(', ');
  const setting =
    settings?.syntax === 'set_statement'
      ? 'SET STATEMENT name=value, … FOR <statement>'
      : '/*+ SET_VAR(name=value) */';
  return [
    having(true) && `Available: ${having(true)}.`,
    having(false) && `Not available: ${having(false)}.`,
    settings &&
      (features.hints || settings.syntax === 'set_statement') &&
      `Settings for one statement: ${setting}, only ${[...settings.allowed.keys()].join(', ')}.`,
    sharding &&
      'The cost is shards touched and rows moved. Leave the shard key bare in its filter, and filter, aggregate or LIMIT on the shards before rows move.',
    sharding?.probesPerRow &&
      'The coordinator runs a join or a correlated subquery as one remote statement per outer row, even on the shard key or to a broadcast table. ' +
        'Keep the outer side tiny, or pull each side once as a filtered derived table that cannot be merged (GROUP BY or DISTINCT), ' +
        "or batch the probes (join_cache_level=6, optimizer_switch='mrr=on'). AVG is not pushed down; SUM and COUNT are.",
  ].filter((note): note is string => Boolean(note));
}

export function shardsSection({ distributed, routes }: Brief): Section {
  if (!distributed.sharded) return [];
  const { tables, operators, missing_info } = distributed;
  const section = (most: number, routeLines: string[] = []) =>
    titled(
      'Shards',
      [
        ...firstOf(tables.map(placementLine), most),
        `operators: ${firstOf(operators, most).join(', ') || 'none'}`,
        `missing_info: ${firstOf(missing_info, most).join(', ') || 'none'}`,
        ...firstOf(routeLines, most),
      ].map(oneLine),
    );
  return [section(12), section(40, routes && describeRoutes(routes))];
}

const MEANINGS: Partial<Record<string, string>> = {
  missing: 'assume nothing about where its rows are',
  no_shard_key: 'known, not missing; not proven to be broadcast',
};

function placementLine(table: DistributedContext['tables'][number]): string {
  const { shard_keys, shard_key_source, distribution_marker, shard_count } = table;
  const meaning = MEANINGS[shard_key_source];
  const facts = [
    shard_keys.length > 0 && `shard key (${shard_keys.join(', ')})`,
    `shard_key_source=${shard_key_source}${meaning ? ` (${meaning})` : ''}`,
    distribution_marker,
    shard_count && `${shard_count} shards`,
  ];
  return `${table.table}: ${facts.filter(Boolean).join(', ')}`;
}

function describeRoutes({ tables, joins }: ShardRouting): string[] {
  return [
    ...tables.map(({ alias, reach, reason }) => `shards read for ${alias}: ${reach} (${reason})`),
    ...joins.map(({ left, right, movement }) => `rows of ${left} with ${right}: ${movement}`),
  ];
}
