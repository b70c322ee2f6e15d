import type { Verdict } from '../../src/gate/verdict.js';
import { STATUS_WORDS } from '../../src/optimizer/wording.js';
import { type Child, h, icon } from '../shared/dom.js';
import { language } from '../shared/language.js';
import { badge, type Tone } from '../shared/toolkit.js';

export const VERDICT_LOOKS: Record<Verdict, [icon: string, tone: Tone]> = {
  approved: ['pass-filled', 'good'],
  below_threshold: ['pass', 'info'],
  no_gain: ['check', 'neutral'],
  functional_risk: ['warning', 'warn'],
  unmeasured: ['lightbulb', 'info'],
  unsupported: ['circle-slash', 'bad'],
};

const STATUS_TONES: Partial<Record<keyof typeof STATUS_WORDS, Tone>> = {
  chosen: 'good',
  pending: 'info',
  conditional: 'warn',
  advice: 'warn',
  rejected: 'bad',
  refuted: 'bad',
};

export function statusBadge(status: keyof typeof STATUS_WORDS): HTMLElement {
  return badge(STATUS_WORDS[status][language], STATUS_TONES[status]);
}

/** A line of text with an icon in the margin. */
export function fact(iconName: string, ...content: Child[]): HTMLElement {
  return h('div', { class: 'fact' }, icon(iconName), h('span', {}, content));
}

export function notice(tone: Tone, message: string, ...actions: Child[]): HTMLElement {
  const buttons = actions.some(Boolean) && h('div', { class: 'row actions' }, actions);
  return h(
    'div',
    { class: `notice ${tone}`, role: tone === 'bad' && 'alert' },
    h('div', { class: 'lines' }, message),
    buttons,
  );
}

export function bullets(items: readonly string[]): Child {
  return (
    items.length > 0 &&
    h(
      'ul',
      {},
      items.map((item) => h('li', {}, item)),
    )
  );
}
