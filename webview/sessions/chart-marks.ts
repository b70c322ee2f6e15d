import uPlot from 'uplot';
import type { TokenGraph } from '../../src/sessions/graph.js';
import { causeOf, sums } from './parts.js';
import { formatShort } from './text.js';

const MOST_LABELS = 6;
const WIDEST_BAND = 76;
const LABEL_CHARACTERS = 34;

export type Colour = (name: string) => string;

/** Draws what the bars do not say. Sizes are in CSS pixels, and call numbers start at 1. */
export class Marks {
  private readonly pen: CanvasRenderingContext2D;
  private readonly box: { left: number; right: number; top: number; bottom: number };

  constructor(
    private readonly plot: uPlot,
    private readonly graph: TokenGraph,
    private readonly colour: Colour,
  ) {
    const { left, top, width, height } = plot.bbox;
    const ratio = uPlot.pxRatio;
    this.pen = plot.ctx;
    this.box = {
      left: left / ratio,
      right: (left + width) / ratio,
      top: top / ratio,
      bottom: (top + height) / ratio,
    };
  }

  draw(font: string, selected: number | undefined): void {
    const { pen, graph } = this;
    pen.save();
    pen.scale(uPlot.pxRatio, uPlot.pxRatio);
    Object.assign(pen, { font, textAlign: 'center', textBaseline: 'middle', lineWidth: 1 });
    for (const [index, call] of graph.calls.entries()) {
      if (!this.isVisible(index + 1)) continue;
      if (call.inherited) this.band(index + 1, 'background', 0.6);
      if (call.kind !== 'call') this.compaction(index + 1);
      if (!call.usage) this.write('✕', this.x(index + 1), this.box.bottom - 9, 'limit');
    }
    this.level(graph.compacts_at, 'compaction', [6, 4]);
    this.level(graph.context_limit, 'limit', []);
    this.jumps();
    pen.globalCompositeOperation = 'destination-over';
    if (selected && this.isVisible(selected)) this.band(selected, 'text', 0.16);
    pen.restore();
  }

  /** The largest first, leaving out any that would cover another. */
  private jumps(): void {
    const jumps = this.graph.calls
      .flatMap((call, index) =>
        call.jump && this.isVisible(index + 1) ? { call, jump: call.jump, number: index + 1 } : [],
      )
      .sort((a, b) => b.jump.tokens - a.jump.tokens);
    const placed: { x: number; y: number; width: number }[] = [];
    for (const { call, jump, number } of jumps) {
      const whole = `+${formatShort(jump.tokens)} ${causeOf(jump)}`;
      const label = whole.length > LABEL_CHARACTERS ? `${whole.slice(0, LABEL_CHARACTERS - 1)}…` : whole;
      const width = this.pen.measureText(label).width + 8;
      const barTop = this.y(sums(call)!.context);
      const x = Math.min(Math.max(this.x(number), this.box.left + width / 2), this.box.right - width / 2);
      const y = barTop - 16;
      if (
        placed.some(
          (other) => Math.abs(other.x - x) < (other.width + width) / 2 && Math.abs(other.y - y) < 18,
        )
      )
        continue;
      this.line([this.x(number), barTop], [this.x(number), y], 'muted', []);
      this.pen.fillStyle = this.colour('background');
      this.pen.fillRect(x - width / 2, y - 8, width, 16);
      this.write(label, x, y, 'text');
      if (placed.push({ x, y, width }) === MOST_LABELS) return;
    }
  }

  private compaction(number: number): void {
    const x = this.x(number);
    this.line([x, this.box.top], [x, this.box.bottom], 'compaction', [2, 3]);
    this.write('▼', x, this.box.top - 5, 'compaction');
  }

  private level(tokens: number | null, colour: string, dashes: number[]): void {
    if (tokens === null || this.y(tokens) < this.box.top) return;
    const y = Math.round(this.y(tokens)) + 0.5;
    this.line([this.box.left, y], [this.box.right, y], colour, dashes);
  }

  private band(number: number, colour: string, opacity: number): void {
    const { pen, box } = this;
    const width = Math.max(2, Math.min(WIDEST_BAND, this.x(number + 1) - this.x(number)));
    const left = this.x(number) - width / 2;
    Object.assign(pen, { fillStyle: this.colour(colour), globalAlpha: opacity });
    pen.fillRect(left, box.top, width, box.bottom - box.top);
    pen.globalAlpha = 1;
  }

  private line(from: [number, number], to: [number, number], colour: string, dashes: number[]): void {
    const { pen } = this;
    pen.strokeStyle = this.colour(colour);
    pen.setLineDash(dashes);
    pen.beginPath();
    pen.moveTo(...from);
    pen.lineTo(...to);
    pen.stroke();
  }

  private write(label: string, x: number, y: number, colour: string): void {
    this.pen.fillStyle = this.colour(colour);
    this.pen.fillText(label, x, y);
  }

  private isVisible(number: number): boolean {
    return this.x(number) >= this.box.left && this.x(number) <= this.box.right;
  }

  private x(number: number): number {
    return this.box.left + this.plot.valToPos(number, 'x');
  }

  private y(tokens: number): number {
    return this.box.top + this.plot.valToPos(tokens, 'y');
  }
}
