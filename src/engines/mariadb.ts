import { backquote } from '../sql/quote.js';
import type { Engine } from './engine.js';
import { BUFFER_SIZE, OPTIMIZER_SWITCHES, readMysqlPlan } from './mysql.js';
import { explainWith, isAtLeast, NO_FEATURES, standard, tableOf } from './standard.js';

/** Explains under the statement's own settings: `SET STATEMENT … FOR` must come before EXPLAIN. */
export function explainUnderSettings(prefix: string, read: Engine['readPlan']): Engine['explain'] {
  return (sql, query) => {
    const settings = /^\s*SET\s+STATEMENT\s(?:'[^']*'|[^'])*?\sFOR\s/i.exec(sql)?.[0] ?? '';
    return explainWith(settings + prefix, read)(sql.slice(settings.length), query);
  };
}

/** MariaDB takes `{oj …}` only as a whole entry of FROM. */
const JOINED_ESCAPE =
  /(JOIN|\() \{ OJ |\{ OJ ([^{}]|\{[^{}]*\})*\} (LEFT|RIGHT|INNER|CROSS|NATURAL|(STRAIGHT_)?JOIN)\b/;

export const mariadb: Engine = {
  ...standard,
  name: 'mariadb',
  title: 'MariaDB',
  sharded: false,
  recognizesServer: (banner) => /mariadb/i.test(banner),
  recognizesDdl: (words) => /ENGINE (= )?ARIA\b|WITH SYSTEM VERSIONING|_UCA1400_/.test(words),
  features(reported) {
    // Older clients are told `5.5.5-10.11.2-MariaDB`.
    const version = reported?.replace(/^5\.5\.5-/, '');
    return {
      ...NO_FEATURES,
      cte: isAtLeast(version, '10.2.1'),
      windows: isAtLeast(version, '10.2.0'),
      jsonTable: isAtLeast(version, '10.6.0'),
      indexHints: true,
      invisibleIndexes: isAtLeast(version, '10.6.0'),
      descendingIndexes: isAtLeast(version, '10.8.1'),
    };
  },
  refuses: (words) => (JOINED_ESCAPE.test(words) ? ['a join to {oj …}'] : []),
  settings: {
    syntax: 'set_statement',
    allowed: new Map([
      ['optimizer_switch', OPTIMIZER_SWITCHES],
      ['optimizer_search_depth', /^\d{1,2}$/],
      ['join_cache_level', /^[0-8]$/],
      ['join_buffer_size', BUFFER_SIZE],
      ['join_buffer_space_limit', BUFFER_SIZE],
      ['sort_buffer_size', BUFFER_SIZE],
      ['mrr_buffer_size', BUFFER_SIZE],
    ]),
  },
  explain: explainUnderSettings('EXPLAIN FORMAT=JSON', readMysqlPlan),
  readPlan: readMysqlPlan,
  timeLimit: (milliseconds) => [`SET SESSION max_statement_time = ${Math.ceil(milliseconds) / 1000}`],
  setIndexVisible: (index, visible) =>
    `ALTER TABLE ${tableOf(index)} ALTER INDEX ${backquote(index.name)} ${visible ? 'NOT IGNORED' : 'IGNORED'}`,
};
