import { appliableSql } from '../../src/extension/inspector/offers.js';
import type { About, Send, State } from '../../src/extension/inspector/protocol.js';
import type { Report } from '../../src/optimizer/report.js';
import {
  evidenceOf,
  formatMs,
  formatSpeedup,
  headlineOf,
  isRewritten,
  spreadOf,
  VERDICT_WORDS,
} from '../../src/optimizer/wording.js';
import { type Child, h, icon } from '../shared/dom.js';
import { formatCount, language, localize } from '../shared/language.js';
import { link } from '../shared/link.js';
import { sqlBlock, sqlDiff } from '../shared/sql.js';
import { badge, button } from '../shared/toolkit.js';
import { indexCard } from './index-card.js';
import { fact, VERDICT_LOOKS } from './looks.js';
import { notices, waysToMeasure } from './notices.js';

const text = localize({
  original: { en: 'Original', zh: '原语句' },
  optimized: { en: 'Optimized', zh: '优化后' },
  soFar: { en: 'So far', zh: '初步结果' },
  apply: { en: 'Apply', zh: '应用' },
  preview: { en: 'Preview', zh: '预览' },
  copy: { en: 'Copy', zh: '复制' },
  export: { en: 'Export as Markdown', zh: '导出为 Markdown' },
  again: { en: 'Optimize again', zh: '重新优化' },
  values: { en: 'Change sample values', zh: '修改示例值' },
  indexes: { en: 'Indexes', zh: '索引' },
  migrate: { en: 'Create migration script', zh: '生成迁移脚本' },
  advice: { en: 'What else would help', zh: '其他建议' },
  examined: {
    en: (before: string, after: string) => `${before} → ${after} rows examined`,
    zh: (before: string, after: string) => `扫描行数 ${before} → ${after}`,
  },
  takes: { en: (time: string) => `The original takes ${time}`, zh: (time: string) => `原语句耗时 ${time}` },
  withoutIndex: {
    en: (times: string) => `With no new index, the best rewrite is ${times} faster.`,
    zh: (times: string) => `不添加索引时，最佳改写可快 ${times}。`,
  },
  branches: { en: 'The mapper builds this form when ', zh: 'Mapper 在以下条件下生成此语句：' },
  conditional: {
    en: 'A rewrite that rests on an assumption waits for you under Candidates.',
    zh: '“候选方案”中有一个依赖前提的改写，等待您确认。',
  },
  untried: {
    en: 'Some of the candidates below may be faster. Only measuring can tell.',
    zh: '“候选方案”中有可能更快的改写，需实际测量才能确定。',
  },
  indexesFirst: {
    en: 'It was timed with the indexes below. Create them first.',
    zh: '计时基于下方的索引，请先创建。',
  },
  copyOnly: {
    en: 'This is part of a statement, or is built from tags, so copy the rewrite and fit it in.',
    zh: '这是语句的一部分，或由标签拼接而成，请复制改写结果后自行调整。',
  },
});

export function answer({ about, report, trusted }: State & { about: About }, send: Send): Child {
  if (!report) return [notices(about, undefined, send), sqlBlock(about.sql)];
  const indexes = report.indexes.filter(({ status }) => status !== 'withdrawn');
  const labels = { before: text.original, after: text.optimized };
  return [
    heading(about, report, send),
    !report.reason && (report.final || report.need_optimization) && h('p', {}, report.summary),
    h(
      'div',
      { class: 'facts' },
      facts(report),
      Boolean(about.branches?.length) &&
        fact('git-branch', text.branches, h('code', {}, about.branches?.join(', '))),
    ),
    notices(about, report, send),
    isRewritten(report)
      ? [sqlDiff(report.original_sql, report.optimized_sql, labels), actions(about, report, send)]
      : sqlBlock(about.sql),
    indexes.length > 0 && [
      h('h2', {}, text.indexes),
      indexes.map(indexCard),
      h(
        'div',
        { class: 'row actions' },
        button(text.migrate, () => send({ type: 'migrate' }), {
          id: 'migrate',
          icon: 'new-file',
          disabled: !report.final,
          appearance: isRewritten(report) ? 'secondary' : 'primary',
        }),
      ),
    ],
    report.advice.length > 0 && [
      h('h2', {}, text.advice),
      report.advice.map(({ text, sql }) => [fact('lightbulb', text), sql && sqlBlock(sql)]),
    ],
    about.file !== undefined && report.final && waysToMeasure(report, trusted, send),
  ];
}

function heading({ file, line }: About, report: Report, send: Send): HTMLElement {
  const [glyph, tone] = report.final ? VERDICT_LOOKS[report.verdict] : (['lightbulb', 'info'] as const);
  const label = report.final ? VERDICT_WORDS[report.verdict][language] : text.soFar;
  const tool = (label: string, icon: string, type: 'export' | 'again' | 'changeValues') =>
    button(label, () => send({ type }), { id: type, icon, appearance: 'icon' });
  const ran = !['none', 'ddl'].includes(report.evidence.kind);
  return h(
    'header',
    { class: 'row' },
    h('h1', { class: tone }, icon(glyph), headlineOf(report, language)),
    report.verdict !== 'unsupported' && badge(label, tone),
    h('span', { class: 'grow' }),
    h(
      'span',
      { class: 'row' },
      file !== undefined && link(`${file}:${line}`, () => send({ type: 'reveal' }), 'reveal'),
      report.final && [
        file !== undefined &&
          ran &&
          Boolean(report.placeholders?.original.length) &&
          tool(text.values, 'symbol-parameter', 'changeValues'),
        file !== undefined && tool(text.again, 'refresh', 'again'),
        tool(text.export, 'markdown', 'export'),
      ],
    ),
  );
}

function facts(report: Report): Child {
  const { timing, baseline, before, after, certainty, evidence, candidates } = report;
  if (report.verdict === 'unsupported') return [];
  const alone = candidates.find(({ id }) => id === report.best_rewrite && id !== report.chosen);
  const gains = alone?.speedup && ['approved', 'below_threshold'].includes(alone.verdict);
  const examined = [before, after].flatMap(({ rows_examined }) =>
    rows_examined === undefined ? [] : formatCount(rows_examined),
  );
  const time =
    timing && report.chosen
      ? spreadOf(timing, language)
      : baseline?.ms && text.takes(`${baseline.timed_out ? '> ' : ''}${formatMs(baseline.ms)}`);
  return [
    Boolean(time) &&
      fact(
        'watch',
        time,
        report.chosen && examined.length === 2 && ` · ${text.examined(examined[0]!, examined[1]!)}`,
      ),
    Boolean(gains) && fact('edit', text.withoutIndex(formatSpeedup(alone?.speedup ?? 1))),
    certainty && isRewritten(report) && fact('shield', certainty.text),
    !isRewritten(report) &&
      candidates.some(({ status, sql }) => status === 'unmeasured' && sql !== report.original_sql) &&
      fact('question', text.untried),
    candidates.some(({ status }) => status === 'conditional') && fact('question', text.conditional),
    fact('database', [evidenceOf(report, language), evidence.connection].filter(Boolean).join(' · ')),
    [evidence.method_reason, baseline?.fallback_reason].map((reason) => reason && fact('info', reason)),
  ];
}

function actions({ file, whole }: About, report: Report, send: Send): HTMLElement {
  const disabled = appliableSql(report) === undefined;
  const needsIndexes = report.indexes.some(({ status, measured }) => status === 'chosen' && measured);
  return h(
    'div',
    { class: 'row actions' },
    whole &&
      button(text.apply, () => send({ type: 'apply' }), {
        id: 'apply',
        icon: 'check',
        appearance: 'primary',
        disabled,
      }),
    whole && button(text.preview, () => send({ type: 'preview' }), { id: 'preview', icon: 'diff', disabled }),
    button(text.copy, () => send({ type: 'copy' }), {
      id: 'copy',
      icon: 'copy',
      appearance: whole ? 'secondary' : 'primary',
    }),
    needsIndexes && h('span', { class: 'muted' }, text.indexesFirst),
    !whole && file !== undefined && h('span', { class: 'muted' }, text.copyOnly),
  );
}
