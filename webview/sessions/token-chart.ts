import { sumBy } from 'es-toolkit';
import uPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import type { GraphCall, TokenGraph } from '../../src/sessions/graph.js';
import { fill, h } from '../shared/dom.js';
import { formatCount } from '../shared/language.js';
import { type Colour, Marks } from './chart-marks.js';
import { causeOf, sums } from './parts.js';
import { formatShort, text } from './text.js';

const HEIGHT = 260;
/** From the bottom of a bar up. */
export const LAYERS = ['cache_read', 'cache_write', 'input', 'output'] as const;
/** A line further above the calls than this would flatten them. */
const MOST_HEADROOM = 5;

export interface ChartOptions {
  /** The top of the scale. Graphs that share it can be compared by eye. */
  readonly ceiling: number;
  readonly selected?: string | null | undefined;
  readonly onSelect?: ((callId: string) => void) | undefined;
}

export function ceilingOf(...graphs: TokenGraph[]): number {
  const peak = graphs
    .flatMap(({ calls }) => calls)
    .reduce((most, call) => Math.max(most, sums(call)?.context ?? 0), 1);
  const lines = graphs.flatMap((graph) => [graph.context_limit ?? 0, graph.compacts_at ?? 0]);
  return Math.max(
    peak * 1.15,
    ...lines.filter((line) => line <= peak * MOST_HEADROOM).map((line) => line * 1.05),
  );
}

/** The zoom of each graph by its first call, so that drawing the page again keeps it. */
const zooms = new Map<string | undefined, [number, number]>();

/** A custom element, so that it lets go of its canvas and observers when it leaves the page. */
export class TokenChart extends HTMLElement {
  private plot: uPlot | undefined;
  private readonly tip = h('div', { class: 'chart-tip', hidden: true });
  private readonly resizing = new ResizeObserver(() =>
    this.plot?.setSize({ width: this.clientWidth, height: HEIGHT }),
  );
  private readonly theming = new MutationObserver(() => this.plot?.redraw(true, true));

  constructor(
    private readonly graph: TokenGraph,
    private readonly options: ChartOptions,
  ) {
    super();
  }

  connectedCallback(): void {
    const { calls, totals } = this.graph;
    this.role = 'img';
    this.ariaLabel = text.graphLabel(calls.length, formatCount(totals.peak_context_total));
    this.plot = new uPlot(this.plotOptions(), [calls.map((_, index) => index + 1), ...stacked(calls)], this);
    this.plot.over.append(this.tip);
    // uPlot stops the click that ends a drag.
    this.plot.over.addEventListener('click', () => {
      const call = calls[this.plot?.cursor.idx ?? -1];
      if (call) this.options.onSelect?.(call.id);
    });
    this.plot.over.addEventListener('dblclick', () => zooms.delete(calls[0]?.id), { capture: true });
    this.resizing.observe(this);
    this.theming.observe(document.documentElement, { attributeFilter: ['style'] });
  }

  disconnectedCallback(): void {
    this.resizing.disconnect();
    this.theming.disconnect();
    this.plot?.destroy();
  }

  private plotOptions(): uPlot.Options {
    const { graph, options } = this;
    const key = graph.calls[0]?.id;
    const style = getComputedStyle(this);
    const colour: Colour = (name) => style.getPropertyValue(`--chart-${name}`);
    const font = `11px ${style.fontFamily}`;
    const axis = { font, stroke: () => colour('muted'), ticks: { show: false } };
    const selected = graph.calls.findIndex(({ id }) => id === options.selected) + 1;
    const paths = uPlot.paths.bars!({ size: [graph.calls.length > 150 ? 1 : 0.75, 56, 1] });
    const bar = (layer: string) => ({ paths, width: 0, fill: () => colour(layer), points: { show: false } });
    return {
      width: this.clientWidth,
      height: HEIGHT,
      padding: [18, 4, 0, 0],
      legend: { show: false },
      cursor: { y: false, points: { show: false }, drag: { dist: 6, setScale: false } },
      scales: {
        x: { time: false, range: () => zooms.get(key) ?? [0.5, graph.calls.length + 0.5] },
        y: { range: [0, options.ceiling] },
      },
      axes: [
        {
          ...axis,
          size: 26,
          grid: { show: false },
          incrs: [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 5000, 50_000],
        },
        {
          ...axis,
          size: 46,
          grid: { width: 1, stroke: () => colour('grid') },
          values: (_, ticks) => ticks.map(formatShort),
        },
      ],
      series: [{}, ...LAYERS.toReversed().map(bar)],
      hooks: {
        draw: [(plot) => new Marks(plot, graph, colour).draw(font, selected)],
        setCursor: [(plot) => this.showTip(plot)],
        setSelect: [(plot) => zoomToSelection(plot, key)],
      },
    };
  }

  private showTip({ cursor: { idx, left = 0 }, over }: uPlot): void {
    const call = this.graph.calls[idx ?? -1];
    this.tip.hidden = !call;
    if (!call) return;
    const { usage, jump, agent } = call;
    const figure = (label: string, value: number) =>
      h('div', { class: 'figure' }, h('span', {}, label), formatCount(value));
    fill(
      this.tip,
      h(
        'strong',
        {},
        [text.call(idx! + 1), agent, call.kind !== 'call' && text.compaction].filter(Boolean).join(' · '),
      ),
      usage
        ? [
            figure(text.context, sums(call)!.context),
            LAYERS.toReversed().map((layer) => usage[layer] > 0 && figure(text[layer], usage[layer])),
          ]
        : h('div', {}, text.noTokens),
      jump && h('div', { class: 'muted' }, `+${formatCount(jump.tokens)} ${causeOf(jump)}`),
    );
    const fitsRight = left + 12 + this.tip.offsetWidth < over.clientWidth;
    this.tip.style.left = `${Math.max(0, fitsRight ? left + 12 : left - 12 - this.tip.offsetWidth)}px`;
  }
}
customElements.define('token-chart', TokenChart);

function zoomToSelection(plot: uPlot, key: string | undefined): void {
  const { left, width } = plot.select;
  if (width === 0) return;
  const min = Math.round(plot.posToVal(left, 'x')) - 0.5;
  const max = Math.round(plot.posToVal(left + width, 'x')) + 0.5;
  zooms.set(key, [min, max]);
  plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
  plot.setScale('x', { min, max });
}

/** Running totals, the tallest first, so that each is painted over the one before. No usage leaves a gap. */
function stacked(calls: readonly GraphCall[]): (number | null)[][] {
  return LAYERS.map((_, top) =>
    calls.map(({ usage }) => usage && sumBy(LAYERS.slice(0, top + 1), (layer) => usage[layer])),
  ).reverse();
}
