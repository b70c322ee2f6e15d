import type { Send, State } from '../../src/extension/inspector/protocol.js';
import { tokenPanel } from '../sessions/token-panel.js';
import { type Child, fill, h } from '../shared/dom.js';
import { local } from '../shared/host.js';
import { localize } from '../shared/language.js';
import { button, tabs } from '../shared/toolkit.js';
import { candidateList } from './candidates.js';
import { plans, risks, routingAndRules, shards } from './evidence.js';
import { stepList } from './steps.js';

const text = localize({
  steps: { en: 'Steps', zh: '步骤' },
  plans: { en: 'Plans', zh: '执行计划' },
  shards: { en: 'Shards', zh: '分片' },
  candidates: { en: 'Candidates', zh: '候选方案' },
  rules: { en: 'Rules', zh: '规则' },
  risks: { en: 'Risks', zh: '风险' },
  tokens: { en: 'Tokens', zh: 'Token' },
  noCalls: {
    en: 'No model was called for this case. A model can propose what the rules miss, and its proposals pass the same checks.',
    zh: '此案例未调用模型。模型可以提出规则遗漏的方案，其方案同样要通过全部检查。',
  },
  chooseModel: { en: 'Choose a model', zh: '选择模型' },
});

const TABS = ['steps', 'plans', 'shards', 'candidates', 'rules', 'risks', 'tokens'] as const;
type Tab = (typeof TABS)[number];

export const details = h('section', { id: 'details' });
const panes = Object.fromEntries(TABS.map((tab) => [tab, h('div')])) as Record<Tab, HTMLDivElement>;
let strip = '';

export function drawDetails(state: State, changed: ReadonlySet<keyof State>, send: Send): void {
  const { about, steps, graph } = state;
  const report = state.report?.verdict === 'unsupported' ? null : state.report;
  const draw = (tab: Tab, needs: (keyof State)[], content: () => Child) => {
    if ([...needs, 'report' as const].some((field) => changed.has(field))) fill(panes[tab], content());
  };
  draw('steps', ['steps', 'about'], () => about && stepList(about, steps, report));
  draw('plans', [], () => report && plans(report, send));
  draw('shards', [], () => report && shards(report));
  draw('candidates', [], () => about && report && candidateList(about, report, send));
  draw('rules', [], () => report && routingAndRules(report));
  draw('risks', [], () => report && risks(report));
  draw('tokens', ['graph'], () =>
    graph?.calls.length
      ? tokenPanel(graph, { onOpen: (id) => send({ type: 'openCall', id }) })
      : [
          h('p', { class: 'muted' }, text.noCalls),
          button(text.chooseModel, () => send({ type: 'chooseModel' })),
        ],
  );

  const shown = TABS.filter((tab) =>
    tab === 'steps'
      ? steps.length > 0 || report
      : report && (tab !== 'shards' || report.distributed_context.sharded),
  );
  const counts: Partial<Record<Tab, number>> = {
    candidates: report?.candidates.length,
    risks: report ? Object.values(report.risk_assessment).flat().length : 0,
  };
  const labelled = shown.map((id) => ({ id, label: counts[id] ? `${text[id]} ${counts[id]}` : text[id] }));
  const usual = !report?.final
    ? 'steps'
    : report.before.plan
      ? 'plans'
      : report.distributed_context.sharded
        ? 'shards'
        : 'candidates';
  const next = JSON.stringify([labelled, usual]);
  if (next === strip) return;
  strip = next;
  // The tab follows the run until the user picks one.
  const active = local.get('tab', usual);
  const list = labelled.map((tab) => ({ ...tab, content: panes[tab.id] }));
  const pick = (tab: string) => (tab !== active || local.get('tab', '') !== '') && local.set('tab', tab);
  fill(details, list.length > 0 && tabs(list, active, pick));
}
