import type { SearchOutcome } from '../../src/gate/counterexample/outcome.js';
import type { Intent, State } from '../../src/extension/verify/protocol.js';
import { counterexampleView } from '../shared/counterexample.js';
import { type Child, fill, h, icon } from '../shared/dom.js';
import { connect, root } from '../shared/host.js';
import { formatCount, language, localize } from '../shared/language.js';
import { sqlDiff } from '../shared/sql.js';
import { button, spinner, type Tone } from '../shared/toolkit.js';

const text = localize({
  running: { en: 'Looking for a difference', zh: '正在查找差异' },
  idle: { en: 'Not verified', zh: '尚未验证' },
  different: { en: 'The results differ', zh: '结果不同' },
  no_difference_found: { en: 'No difference found', zh: '未发现差异' },
  undecided: { en: 'Undecided', zh: '无法判定' },
  tested: {
    en: (trials: string) =>
      `Both gave the same results on ${trials} generated databases. That is a test, not a proof.`,
    zh: (trials: string) => `两者在 ${trials} 个生成的数据库上结果相同。这是测试，并非证明。`,
  },
  original: { en: 'Original', zh: '原语句' },
  rewrite: { en: 'Rewrite', zh: '改写' },
  cancel: { en: 'Cancel', zh: '取消' },
  again: { en: 'Verify', zh: '验证' },
  time: { en: 'Race it against Shardwise’s own rewrites', zh: '与 Shardwise 的改写一起比较速度' },
});

const LOOKS: Record<SearchOutcome['result'], [icon: string, tone: Tone]> = {
  different: ['error', 'bad'],
  no_difference_found: ['pass-filled', 'good'],
  undecided: ['question', 'warn'],
};

const send = connect<State, Intent>(({ pair, running, outcome, error }) => {
  const offer = (type: 'cancel' | 'again' | 'time') =>
    h(
      'p',
      {},
      button(text[type], () => send({ type }), { id: type }),
    );
  fill(
    root,
    h(
      'div',
      { role: 'status' },
      outcome ? verdict(outcome) : h('h1', {}, running && spinner(), running ? text.running : text.idle),
    ),
    error && h('p', { class: 'notice bad lines', role: 'alert' }, error),
    pair && sqlDiff(...pair, { before: text.original, after: text.rewrite }),
    outcome?.counterexample &&
      counterexampleView(outcome.counterexample, pair?.join(' ') ?? '', [text.original, text.rewrite], () =>
        send({ type: 'copyWitness' }),
      ),
    running
      ? offer('cancel')
      : !outcome
        ? offer('again')
        : outcome.result === 'no_difference_found' && offer('time'),
  );
});

function verdict({ result, trials, reason }: SearchOutcome): Child {
  const [glyph, tone] = LOOKS[result];
  return [
    h('h1', { class: tone }, icon(glyph), text[result]),
    result === 'no_difference_found' && h('p', {}, text.tested(formatCount(trials))),
    reason && h('p', {}, reason[language]),
  ];
}
