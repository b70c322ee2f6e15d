import type { Language } from '../support/language.js';
import type { IndexReport } from './candidate.js';
import type { Report } from './report.js';
import { ON_EACH_SHARD } from './wording.js';

const WORDS = {
  measured: { en: 'Measured.', zh: '已测量。' },
  unmeasured: { en: 'Not measured.', zh: '未测量。' },
  eachShard: ON_EACH_SHARD,
  advice: { en: 'Advice only.', zh: '仅供参考。' },
  rollback: { en: 'Rollback:', zh: '回滚：' },
};

const comment = (text: string) => text.replace(/^/gm, '-- ');
const terminated = (sql: string) => sql.replace(/;?\s*$/, ';');

/** The indexes that the reports advise, each once. */
export function advisedIndexes(reports: readonly Report[]): IndexReport[] {
  const all = reports.flatMap(({ indexes }) => indexes.filter(({ status }) => status !== 'withdrawn'));
  return [...new Map(all.map((index) => [index.ddl, index])).values()];
}

/** A script that is safe to run whole: the rollback, and any index that is only advice, stand in comments. */
export function migrationScript(indexes: readonly IndexReport[], language: Language): string {
  const say = (word: keyof typeof WORDS) => WORDS[word][language];
  const creates = indexes.map(({ ddl, status, reason, hit_path, write_cost, measured, on_each_shard }) => {
    const advice = status === 'advice';
    const notes = [
      hit_path,
      `${say(measured ? 'measured' : 'unmeasured')} ${write_cost}`,
      on_each_shard && say('eachShard'),
      advice && `${say('advice')} ${reason ?? ''}`,
    ];
    return `${comment(notes.filter(Boolean).join('\n'))}\n${advice ? comment(terminated(ddl)) : terminated(ddl)}`;
  });
  const drops = indexes.toReversed().map(({ rollback_ddl }) => terminated(rollback_ddl));
  return `${[...creates, comment([say('rollback'), ...drops].join('\n'))].join('\n\n')}\n`;
}
