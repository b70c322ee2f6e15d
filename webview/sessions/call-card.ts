import type { GraphCall } from '../../src/sessions/graph.js';
import type { Exchange } from '../../src/sessions/stores/store.js';
import { h } from '../shared/dom.js';
import { formatCount } from '../shared/language.js';
import { causeOf, sums } from './parts.js';
import { formatCost, formatMoment, text } from './text.js';
import { callBadges } from './token-panel.js';

export function callCard(call: GraphCall, number: number, exchange: Exchange | null): HTMLElement {
  const { usage, jump, error, tools } = call;
  const { prompt = 0, context = 0 } = sums(call) ?? {};
  const figures = usage
    ? [
        `${text.prompt} ${formatCount(prompt)}`,
        `${text.output} ${formatCount(usage.output)}`,
        `${text.context} ${formatCount(context)}`,
        call.cost > 0 && formatCost(call.cost),
      ]
    : [text.noTokens];
  const words = (label: string, content: string | undefined, open = false) =>
    content && h('details', { open }, h('summary', {}, label), h('pre', {}, content));
  return h(
    'section',
    { class: 'card', id: 'call-card', 'aria-label': text.call(number) },
    h(
      'div',
      { class: 'row' },
      h('h3', {}, text.call(number)),
      call.agent,
      callBadges(call),
      h(
        'span',
        { class: 'muted' },
        [call.model, formatMoment(call.started), call.id].filter(Boolean).join(' · '),
      ),
    ),
    h('p', {}, figures.filter(Boolean).join(' · ')),
    jump && h('p', {}, text.grew(formatCount(jump.tokens), causeOf(jump))),
    error && h('p', { class: 'notice bad' }, error),
    tools.map(({ name, target, tokens }) =>
      h(
        'div',
        {},
        h('code', {}, name),
        ` ${target} `,
        tokens > 0 && h('span', { class: 'muted' }, text.about(formatCount(tokens))),
      ),
    ),
    exchange && [
      words(text.system, exchange.system),
      words(text.prompt, exchange.prompt),
      words(text.reply, exchange.reply, true),
    ],
  );
}
