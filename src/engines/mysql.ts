import { backquote } from '../sql/quote.js';
import type { Engine, Features, Row } from './engine.js';
import { jsonOf, linesOf } from './explain/cells.js';
import { readMysqlJson } from './explain/mysql-json.js';
import { readMysqlTable } from './explain/mysql-table.js';
import { readMysqlTree } from './explain/mysql-tree.js';
import type { Plan } from './plan.js';
import { explainWith, isAtLeast, standard, tableOf } from './standard.js';

export const OPTIMIZER_SWITCHES = /^\w+=(on|off)(,\s*\w+=(on|off))*$/i;
/** Below 100 MB, so that a candidate cannot take the server's memory. */
export const BUFFER_SIZE = /^(\d{1,8}|\d{1,5}k|\d{1,2}m)$/i;

export function mysqlFeatures(version?: string): Features {
  return {
    cte: isAtLeast(version, '8.0.1'),
    lateral: isAtLeast(version, '8.0.14'),
    windows: isAtLeast(version, '8.0.2'),
    jsonTable: isAtLeast(version, '8.0.4'),
    hints: isAtLeast(version, '5.7.7'),
    indexHints: true,
    invisibleIndexes: isAtLeast(version, '8.0.0'),
    descendingIndexes: isAtLeast(version, '8.0.1'),
    functionalIndexes: isAtLeast(version, '8.0.13'),
  };
}

export function readMysqlPlan(rows: readonly Row[]): Plan | undefined {
  const document = jsonOf(rows);
  return document ? readMysqlJson(document) : (readMysqlTable(rows) ?? readMysqlTree(linesOf(rows)));
}

export const mysql: Engine = {
  ...standard,
  name: 'mysql',
  title: 'MySQL',
  sharded: false,
  recognizesServer: () => true,
  features: mysqlFeatures,
  settings: {
    syntax: 'set_var',
    allowed: new Map([
      ['optimizer_switch', OPTIMIZER_SWITCHES],
      ['optimizer_search_depth', /^\d{1,2}$/],
      ['eq_range_index_dive_limit', /^\d{1,5}$/],
      ['join_buffer_size', BUFFER_SIZE],
      ['sort_buffer_size', BUFFER_SIZE],
      ['read_rnd_buffer_size', BUFFER_SIZE],
      ['tmp_table_size', BUFFER_SIZE],
    ]),
  },
  explain: explainWith('EXPLAIN FORMAT=JSON', readMysqlPlan),
  readPlan: readMysqlPlan,
  setIndexVisible: (index, visible) =>
    `ALTER TABLE ${tableOf(index)} ALTER INDEX ${backquote(index.name)} ${visible ? 'VISIBLE' : 'INVISIBLE'}`,
};
