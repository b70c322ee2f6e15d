import type { About, Intent, Send } from '../../src/extension/inspector/protocol.js';
import type { Report } from '../../src/optimizer/report.js';
import { placeholderChangeOf } from '../../src/optimizer/wording.js';
import { type Child, h } from '../shared/dom.js';
import { language, localize } from '../shared/language.js';
import { button } from '../shared/toolkit.js';
import { notice } from './looks.js';

const text = localize({
  cancelled: { en: 'Cancelled. Nothing below was checked to the end.', zh: '已取消。以下内容均未完成检查。' },
  interrupted: { en: 'This case did not finish.', zh: '该案例未完成。' },
  failed: { en: 'The run failed.', zh: '运行失败。' },
  manual_intervention: { en: 'Something may be left on the sandbox.', zh: '沙箱中可能有遗留内容。' },
  again: { en: 'Optimize again', zh: '重新优化' },
  resume: { en: 'Resume', zh: '继续' },
  cleanUp: { en: 'Clean up', zh: '清理' },
  connect: { en: 'Choose a database', zh: '选择数据库' },
  editConnection: { en: 'Edit the connection', zh: '编辑连接' },
  twin: { en: 'Measure on a local twin', zh: '在本地孪生库上测量' },
  pastePlan: { en: 'Paste an EXPLAIN', zh: '粘贴 EXPLAIN' },
  askSource: { en: 'Ask the source about this error', zh: '在源码中查询此错误' },
  missing: {
    en: (table: string) => `Shard evidence is missing for ${table}, so indexes on it are only advice.`,
    zh: (table: string) => `${table} 缺少分片信息，因此其索引仅供参考。`,
  },
  confirmKey: { en: 'Confirm shard key', zh: '确认分片键' },
  measure: { en: 'Measure it', zh: '实际测量' },
  nothingRan: {
    en: 'Nothing was run. A database shows what is really faster. A twin needs only mysqld on this machine, and fills your tables with synthetic rows.',
    zh: '尚未执行任何语句。连接数据库才能知道实际快多少。孪生库只需本机装有 mysqld，会用合成数据填充您的表。',
  },
  indexesNotRun: {
    en: 'This connection only reads, so no index was built. A twin tries them on synthetic rows, and copies none of yours.',
    zh: '此连接为只读，未创建任何索引。孪生库会在合成数据上试验索引，不复制任何真实数据。',
  },
  defineTable: {
    en: 'Put its CREATE TABLE in this file or in any .sql file of the workspace, or connect to its database.',
    zh: '请把它的 CREATE TABLE 放入本文件或工作区中的任一 .sql 文件，或连接其所在的数据库。',
  },
  restricted: {
    en: 'Trust this workspace to measure on a database.',
    zh: '信任此工作区后即可在数据库上测量。',
  },
});

type Plain = 'again' | 'resume' | 'cleanUp' | 'editConnection' | 'connect' | 'twin' | 'pastePlan';
const offer = (type: Plain, send: Send, icon?: string) =>
  button(text[type], () => send({ type } satisfies Intent), { id: `offer-${type}`, icon });

export function askAboutError(error: string, send: Send): HTMLElement {
  return button(text.askSource, () => send({ type: 'askError', error }), { icon: 'search' });
}

/** What went wrong or needs the user, each with the way on. */
export function notices(about: About, report: Report | undefined, send: Send): Child {
  const { status, error, notes = [], file, id } = about;
  const rerun = (type: Plain) => file !== undefined && offer(type, send);
  const reason = error ?? report?.reason;
  const change = report && placeholderChangeOf(report, language);
  const ranOnServer = report?.evidence.connection !== undefined;
  return [
    status === 'manual_intervention' && notice('bad', reason ?? text[status], offer('cleanUp', send)),
    status === 'failed' &&
      notice(
        'bad',
        reason ?? text[status],
        rerun('again'),
        about.connected && offer('editConnection', send),
        rerun('connect'),
      ),
    (status === 'cancelled' || status === 'interrupted') &&
      notice('warn', text[status], id !== undefined && rerun('resume'), rerun('again')),
    status === 'completed' && reason && notice('bad', reason, ranOnServer && askAboutError(reason, send)),
    [...notes, ...(report?.warnings ?? []), change].map((message) => message && notice('warn', message)),
    report?.final &&
      report.missing_context.map((table) =>
        notice(
          'warn',
          text.missing(table),
          file !== undefined &&
            button(text.confirmKey, () => send({ type: 'confirmKey', table }), { icon: 'key' }),
        ),
      ),
  ];
}

export function waysToMeasure(
  { evidence: { kind }, indexes, verdict, reason }: Report,
  trusted: boolean,
  send: Send,
): Child {
  const offline = kind === 'none' || kind === 'ddl';
  const untried =
    kind === 'connection' && indexes.some(({ status, measured }) => status !== 'withdrawn' && !measured);
  if (offline && /Unknown table|未知的表/.test(reason ?? '')) {
    return [h('p', {}, text.defineTable), trusted && offer('connect', send, 'plug')];
  }
  if (verdict === 'unsupported' || !(offline || untried)) return false;
  return [
    h('h2', {}, text.measure),
    h('p', { class: 'muted' }, !trusted ? text.restricted : offline ? text.nothingRan : text.indexesNotRun),
    h(
      'div',
      { class: 'row actions' },
      trusted && offline && offer('connect', send, 'plug'),
      trusted && kind !== 'none' && offer('twin', send, 'beaker'),
      offline && offer('pastePlan', send, 'clippy'),
    ),
  ];
}
