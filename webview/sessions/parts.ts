import type { Finding } from '../../src/sessions/findings/finding.js';
import type { GraphCall } from '../../src/sessions/graph.js';
import { type Child, fill, h } from '../shared/dom.js';
import { formatCount } from '../shared/language.js';
import { badge, button, type Tone } from '../shared/toolkit.js';
import { text } from './text.js';

const PAGE_ROWS = 100;

const TONES: Record<Finding['kind'], Tone> = {
  stalled: 'bad',
  overflow: 'bad',
  compaction_loop: 'bad',
  repeated_read: 'warn',
  duplicate_dispatch: 'warn',
  aborted: 'neutral',
};

export const findingBadge = (kind: Finding['kind']) => badge(text[kind], TONES[kind]);

/** Draws a page of rows at a time, and from the start enough to include the item at `reach`. */
export function pagedTable<T>(
  headings: Child,
  items: readonly T[],
  rowOf: (item: T, index: number) => HTMLElement,
  reach = 0,
): HTMLElement {
  const body = h('tbody');
  const more = h('p');
  const extend = (end: number) => {
    const start = body.childElementCount;
    body.append(...items.slice(start, end).map((item, index) => rowOf(item, start + index)));
    fill(
      more,
      end < items.length &&
        button(text.showMore(formatCount(items.length - end)), () => extend(end + 4 * PAGE_ROWS)),
    );
  };
  extend(Math.max(0, reach) + PAGE_ROWS);
  return h(
    'div',
    { class: 'scroll' },
    h('table', { class: 'session-table' }, h('thead', {}, h('tr', {}, headings)), body),
    more,
  );
}

/** A file's own name says more than its folders. */
export function toolLabel({ name, target }: GraphCall['tools'][number]): string {
  const isFile = /^(?:[a-z]:)?[\\/]/i.test(target);
  return `${name} ${isFile ? target.split(/[\\/]/).at(-1) : target}`.trim();
}

export function causeOf({ cause }: NonNullable<GraphCall['jump']>): string {
  return cause ? toolLabel(cause) : text.userMessage;
}

export function sums({ usage }: GraphCall): { prompt: number; context: number } | null {
  const prompt = usage && usage.input + usage.cache_read + usage.cache_write;
  return prompt === null ? null : { prompt, context: prompt + usage!.output };
}
