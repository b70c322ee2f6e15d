import { appliableSql } from '../../src/extension/inspector/offers.js';
import type { About, Send } from '../../src/extension/inspector/protocol.js';
import type { Assumption, Candidate } from '../../src/optimizer/candidate.js';
import type { Report } from '../../src/optimizer/report.js';
import { formatMs, formatSpeedup, spreadOf } from '../../src/optimizer/wording.js';
import { counterexampleView } from '../shared/counterexample.js';
import { type Child, h, icon } from '../shared/dom.js';
import { language, localize } from '../shared/language.js';
import { sqlBlock, sqlDiff } from '../shared/sql.js';
import { button } from '../shared/toolkit.js';
import { indexCard } from './index-card.js';
import { fact, statusBadge } from './looks.js';
import { askAboutError } from './notices.js';

const text = localize({
  none: { en: 'No rule or advisor had anything to propose.', zh: '规则和顾问均未提出方案。' },
  rules: { en: 'rules', zh: '规则' },
  index_advisor: { en: 'index advisor', zh: '索引顾问' },
  model: { en: 'model', zh: '模型' },
  user: { en: 'yours', zh: '您的改写' },
  round: { en: (round: number) => `round ${round}`, zh: (round: number) => `第 ${round} 轮` },
  withIndexes: {
    en: (count: number) => `${count} new ${count === 1 ? 'index' : 'indexes'}`,
    zh: (count: number) => `${count} 个新索引`,
  },
  original: { en: 'Original', zh: '原语句' },
  candidate: { en: 'Candidate', zh: '候选方案' },
  apply: { en: 'Apply this one', zh: '应用此方案' },
  copy: { en: 'Copy', zh: '复制' },
  accept: { en: 'Accept the assumption and run again', zh: '接受前提并重新运行' },
  holds: {
    en: 'Today’s data keeps it. This query must return no row:',
    zh: '当前数据满足该前提。以下查询应不返回任何行：',
  },
  broken: {
    en: 'Today’s data breaks it. This query shows where:',
    zh: '当前数据不满足该前提。可用以下查询查看：',
  },
  unchecked: {
    en: 'To check it, see that this query returns no row:',
    zh: '如需验证，请确认以下查询不返回任何行：',
  },
  withdrawn: { en: 'Withdrawn indexes', zh: '已撤回的索引' },
});

/** What matters most comes first: the answer, what waits for the user, then what was caught. */
const ORDER: readonly Candidate['status'][] = [
  'chosen',
  'conditional',
  'refuted',
  'rejected',
  'pending',
  'slower',
  'unmeasured',
  'not_tried',
];

/** The candidates that the user has unfolded, which stay so when a new report arrives. */
const unfolded = new Set<string>();

export function candidateList(about: About, report: Report, send: Send): Child {
  const withdrawn = report.indexes.filter(({ status }) => status === 'withdrawn');
  const sorted = report.candidates.toSorted(
    (a, b) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status) || (b.speedup ?? 0) - (a.speedup ?? 0),
  );
  return [
    sorted.length === 0 && h('p', { class: 'muted' }, text.none),
    sorted.map((candidate) => candidateCard(candidate, report, () => body(candidate, about, report, send))),
    withdrawn.length > 0 && [h('h2', {}, text.withdrawn), withdrawn.map(indexCard)],
  ];
}

function candidateCard(candidate: Candidate, report: Report, draw: () => Child): HTMLElement {
  const { id, status, strategy, reason, origin, round, speedup, timing, create_index_ddl } = candidate;
  const ms = timing?.candidate_ms ?? candidate.ms;
  const key = `${report.case_id} ${id}`;
  const figures = [speedup !== null && formatSpeedup(speedup), ms !== null && formatMs(ms)]
    .filter(Boolean)
    .join(' · ');
  const source = [
    text[origin],
    ...candidate.applied_rules,
    create_index_ddl.length > 0 && text.withIndexes(create_index_ddl.length),
    report.rounds.length > 1 && text.round(round),
  ]
    .filter(Boolean)
    .join(' · ');
  const card = h(
    'details',
    {
      class: `card candidate status-${status}`,
      open: unfolded.has(key),
      // A search can try dozens, and each body holds a diff.
      ontoggle: () => {
        if (card.open && card.childElementCount === 1) card.append(h('div', {}, draw()));
        if (card.open) unfolded.add(key);
        else unfolded.delete(key);
      },
    },
    h(
      'summary',
      { id: `candidate-${id}` },
      icon('chevron-right'),
      h(
        'div',
        { class: 'grow' },
        h(
          'div',
          { class: 'row' },
          statusBadge(status),
          h('span', { class: 'muted grow source' }, source),
          h('strong', { class: 'number' }, figures),
        ),
        h('div', {}, strategy),
        reason && h('div', { class: 'muted' }, reason),
      ),
    ),
  );
  return card;
}

function body(candidate: Candidate, about: About, report: Report, send: Send): Child {
  const { id, sql, status, reason, timing, certainty, counterexample, assumptions } = candidate;
  const rewritten = sql !== report.original_sql;
  const wrong = status === 'refuted' || status === 'rejected';
  const acceptable =
    status === 'conditional' &&
    report.final &&
    about.file !== undefined &&
    assumptions.every(({ holds }) => holds !== false);
  return [
    rewritten && sqlDiff(report.original_sql, sql, { before: text.original, after: text.candidate }),
    candidate.create_index_ddl.map(sqlBlock),
    timing && fact('watch', spreadOf(timing, language)),
    certainty && !wrong && fact('shield', certainty.text),
    candidate.risks.map((risk) => fact('warning', risk)),
    assumptions.map(assumption),
    counterexample &&
      counterexampleView(
        counterexample,
        `${report.original_sql} ${sql}`,
        [text.original, text.candidate],
        () => send({ type: 'copyWitness', candidate: id }),
      ),
    h(
      'div',
      { class: 'row actions' },
      acceptable && button(text.accept, () => send({ type: 'accept', candidate: id })),
      about.whole &&
        appliableSql(report, id) !== undefined &&
        button(text.apply, () => send({ type: 'apply', candidate: id }), { icon: 'check' }),
      rewritten && !wrong && button(text.copy, () => send({ type: 'copy', candidate: id }), { icon: 'copy' }),
      status === 'rejected' && reason && report.evidence.connection && askAboutError(reason, send),
    ),
  ];
}

function assumption({ text: claim, check_sql, holds }: Assumption): HTMLElement {
  const check = holds === undefined ? text.unchecked : holds ? text.holds : text.broken;
  return h(
    'div',
    { class: `notice ${holds === false ? 'bad' : 'warn'}` },
    claim,
    check_sql && [h('p', { class: 'muted' }, check), sqlBlock(check_sql)],
  );
}
