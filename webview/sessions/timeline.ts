import type { SessionView } from '../../src/extension/sessions/protocol.js';
import { h } from '../shared/dom.js';
import { formatSpan, text } from './text.js';

const LONG_PAUSE_MS = 60_000;
/** A shortened pause takes this share of the time that calls take. */
const PAUSE_SHARE = 0.03;
/** Calls closer than this share of the width are drawn as one bar. */
const TOUCHING = 0.01;

type Span = [start: number, end: number];

/** One time scale for a whole tree. Long pauses are shortened, or a lunch break would squash every call. */
export class Timeline {
  readonly duration: number;
  private readonly active: Span[];
  private readonly pause: number;
  private readonly length: number;
  /** Where each active span starts on the scale. */
  private readonly offsets: number[] = [];
  private readonly end: number;

  constructor(sessions: readonly SessionView[]) {
    const spans = sessions.flatMap((session) => spansOf(session, 0));
    this.active = merged(spans, LONG_PAUSE_MS);
    const busy = this.active.reduce((sum, [start, end]) => sum + end - start, 0);
    this.pause = Math.max(1, busy * Math.min(PAUSE_SHARE, 0.3 / this.active.length));
    let offset = 0;
    for (const [start, end] of this.active) {
      this.offsets.push(offset);
      offset += end - start + this.pause;
    }
    this.length = Math.max(1, offset - this.pause);
    this.end = this.active.at(-1)?.[1] ?? 0;
    this.duration = this.end - (this.active[0]?.[0] ?? 0);
  }

  track(session: SessionView): HTMLElement {
    const spans = spansOf(session, this.end);
    const bars = merged(
      spans.map(([start, end]) => [this.place(start), this.place(end)]),
      TOUCHING,
    );
    const pauses = this.active.slice(1).map(([start], index) => {
      const before = this.active[index]![1];
      return piece('pause', [this.place(before), this.place(start)], text.pause(formatSpan(start - before)));
    });
    const busy = formatSpan(merged(spans, 0).reduce((sum, [start, end]) => sum + end - start, 0));
    return h(
      'div',
      { class: 'track', role: 'img', 'aria-label': busy },
      pauses,
      bars.map((bar) => piece('bar', bar, busy)),
    );
  }

  /** From 0 to 1. */
  private place(time: number): number {
    const index = Math.max(
      0,
      this.active.findLastIndex(([start]) => start <= time),
    );
    return (this.offsets[index]! + time - this.active[index]![0]) / this.length;
  }
}

/** A last call that is still open lasts until `end`. */
function spansOf({ graph }: SessionView, end: number): Span[] {
  const calls = graph.calls.filter((call) => !call.inherited);
  return calls.map((call) => [
    call.started,
    Math.max(call.updated, call === calls.at(-1) && call.ending === 'open' ? end : call.started),
  ]);
}

function merged(spans: readonly Span[], gap: number): Span[] {
  const result: Span[] = [];
  for (const [start, end] of spans.toSorted((a, b) => a[0] - b[0])) {
    const last = result.at(-1);
    if (last && start - last[1] <= gap) last[1] = Math.max(last[1], end);
    else result.push([start, end]);
  }
  return result;
}

function piece(kind: string, [start, end]: Span, title: string): HTMLElement {
  return h('span', {
    class: kind,
    title,
    style: { left: `${start * 100}%`, width: `${(end - start) * 100}%` },
  });
}
