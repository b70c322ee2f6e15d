import type { About, Send, State } from '../../src/extension/inspector/protocol.js';
import type { StepRecord } from '../../src/extension/optimize/case.js';
import type { Report } from '../../src/optimizer/report.js';
import { STEP_WORDS } from '../../src/optimizer/steps.js';
import { formatMs, formatSpeedup, VERDICT_WORDS } from '../../src/optimizer/wording.js';
import { type Child, h, icon } from '../shared/dom.js';
import { language, localize } from '../shared/language.js';
import { badge, button, spinner } from '../shared/toolkit.js';
import { bullets, VERDICT_LOOKS } from './looks.js';

const text = localize({
  waiting: { en: 'Starting', zh: '正在启动' },
  cancel: { en: 'Cancel', zh: '取消' },
  rounds: { en: 'Rounds', zh: '轮次' },
  round: { en: (round: number) => `Round ${round}`, zh: (round: number) => `第 ${round} 轮` },
  tried: {
    en: (count: number) => `${count} ${count === 1 ? 'candidate' : 'candidates'}`,
    zh: (count: number) => `${count} 个候选方案`,
  },
  approved: { en: 'Stopped: the gain passed the threshold.', zh: '已停止：提升达到阈值。' },
  max_rounds: { en: 'Stopped: that was the last round allowed.', zh: '已停止：达到轮数上限。' },
  no_candidate: { en: 'Stopped: no safe candidate was left.', zh: '已停止：没有剩余的安全候选方案。' },
  user: { en: 'Stopped: you asked to finish.', zh: '已停止：您选择了结束。' },
  budget: { en: 'Stopped: the budget of server time was spent.', zh: '已停止：服务器时间预算已用完。' },
});

/** The line that shows while a case runs. Only its words change, since a redrawn Cancel would lose a click. */
export function progressLine(send: Send) {
  const message = h('span', { class: 'grow' });
  const cancel = button(text.cancel, () => send({ type: 'cancel' }), { id: 'cancel' });
  const element = h('div', { class: 'progress', role: 'status', hidden: true }, spinner(), message, cancel);
  function update({ about, steps }: State): void {
    element.hidden = about?.status !== 'running' && about?.status !== 'waiting';
    message.textContent = steps.at(-1)?.message ?? text.waiting;
  }
  return { element, update };
}

/** One line for each step, with the last thing that it said and how long it took. */
export function stepList({ status }: About, records: readonly StepRecord[], report: Report | null): Child {
  const starts = records.flatMap(({ step, round }, at) =>
    records[at - 1]?.step === step && records[at - 1]?.round === round ? [] : at,
  );
  const line = (start: number, position: number) => {
    const next = starts[position + 1];
    const { step, message } = records[(next ?? records.length) - 1]!;
    const name = STEP_WORDS[step][language];
    const took = next === undefined ? 0 : records[next]!.at - records[start]!.at;
    const unfinished = next === undefined && status !== 'completed';
    return h(
      'li',
      { class: unfinished ? 'neutral' : 'good' },
      !unfinished ? icon('check') : status === 'running' ? spinner() : icon('close'),
      h('span', {}, name, message !== name && h('span', { class: 'muted' }, ` · ${message}`)),
      h('span', { class: 'muted number' }, took > 0 && formatMs(took)),
    );
  };
  return [h('ol', { class: 'steps' }, starts.map(line)), report && rounds(report)];
}

function rounds({ rounds, stop_reason }: Report): Child {
  if (rounds.length === 0) return false;
  return [
    h('h2', {}, text.rounds),
    rounds.map(({ round, candidates, verdict, speedup, reasons }) =>
      h(
        'div',
        { class: 'card' },
        h(
          'div',
          { class: 'row' },
          h('strong', {}, text.round(round)),
          badge(VERDICT_WORDS[verdict][language], VERDICT_LOOKS[verdict][1]),
          speedup !== null && formatSpeedup(speedup),
          h('span', { class: 'muted' }, text.tried(candidates.length)),
        ),
        bullets(reasons),
      ),
    ),
    stop_reason && h('p', { class: 'muted' }, text[stop_reason]),
  ];
}
