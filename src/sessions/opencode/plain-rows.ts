/**
 * Nearly every row of a store is a plain finished call, with its keys in the order that OpenCode writes.
 * Totals take the numbers from such a row without building its objects. Any other row is parsed in full.
 */
import type { StoredTokens } from './usage.js';

export interface PlainCall {
  readonly started: number;
  readonly cost: number;
  readonly tokens: StoredTokens;
}

const TEXT = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
const FINISH = '"finish":"(?:stop|tool-calls|length)"';
const COST_AND_TOKENS =
  String.raw`"cost":\d+(?:\.\d+)?(?:e-\d+)?,"tokens":\{(?:"total":\d+,)?"input":\d+,"output":\d+,` +
  String.raw`"reasoning":\d+,"cache":\{(?:"read":\d+,"write":\d+|"write":\d+,"read":\d+)\}\}`;

const USER_V1 = /^\{"role":"user",.*\}$/;
// Each of the two leaves its `lastIndex` where the numbers start.
const BEFORE_COST_V1 = new RegExp(
  String.raw`\{"parentID":${TEXT},"role":"assistant","mode":${TEXT},"agent":${TEXT}(?:,"variant":${TEXT})?,` +
    String.raw`"path":\{"cwd":${TEXT},"root":${TEXT}\},`,
  'y',
);
const BEFORE_TIME_V1 = new RegExp(
  String.raw`${COST_AND_TOKENS},"modelID":${TEXT},"providerID":${TEXT},"time":\{"created":` +
    String.raw`(?=\d+,"completed":\d+\},${FINISH}\}$)`,
  'y',
);

// A 2.x row holds its tools' whole output between its head and its tail.
export const HEAD_BYTES = 100;
export const TAIL_BYTES = 240;
const HEAD_V2 = /^\{"time":\{"created":\d+,"streamed":\d+,"completed":\d+\},/;
const BEFORE_COST_V2 = new RegExp(
  String.raw`,${FINISH}(?:,"rawFinish":${TEXT})?,(?=${COST_AND_TOKENS}\}$)`,
  'g',
);

export function isPlainUserV1(json: string): boolean {
  return USER_V1.test(json);
}

export function plainCallV1(json: string): PlainCall | undefined {
  const cost = endOfMatch(BEFORE_COST_V1, json, 0);
  const time = cost && endOfMatch(BEFORE_TIME_V1, json, cost);
  return time ? plainCall(new Numbers(json, cost), new Numbers(json, time).after('')) : undefined;
}

export function plainCallV2(head: string, tail: string): PlainCall | undefined {
  const cost = HEAD_V2.test(head) ? endOfMatch(BEFORE_COST_V2, tail, 0) : 0;
  return cost
    ? plainCall(new Numbers(tail, cost), new Numbers(head, 0).after('{"time":{"created":'))
    : undefined;
}

/** 0 for no match. */
function endOfMatch(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.test(text) ? pattern.lastIndex : 0;
}

function plainCall(numbers: Numbers, started: number): PlainCall {
  const cost = numbers.decimalAfter('"cost":');
  const hasTotal = numbers.isAt(',"tokens":{"', 't');
  const total = hasTotal ? numbers.after(',"tokens":{"total":') : 0;
  const input = numbers.after(hasTotal ? ',"input":' : ',"tokens":{"input":');
  const output = numbers.after(',"output":');
  const reasoning = numbers.after(',"reasoning":');
  const cache = numbers.isAt(',"cache":{"', 'r')
    ? { read: numbers.after(',"cache":{"read":'), write: numbers.after(',"write":') }
    : { write: numbers.after(',"cache":{"write":'), read: numbers.after(',"read":') };
  return { started, cost, tokens: { total, input, output, reasoning, cache } };
}

const ZERO = '0'.charCodeAt(0);

/** Steps through text whose shape a pattern has checked. Capture groups and `Number` take twice as long. */
class Numbers {
  constructor(
    private readonly text: string,
    private at: number,
  ) {}

  isAt(label: string, letter: string): boolean {
    return this.text[this.at + label.length] === letter;
  }

  after(label: string): number {
    const { text } = this;
    let at = this.at + label.length;
    let value = 0;
    for (let digit; (digit = text.charCodeAt(at) - ZERO) >= 0 && digit <= 9; at++) value = value * 10 + digit;
    this.at = at;
    return value;
  }

  /** May differ from `Number` in the last bit, which no sum of costs shows. */
  decimalAfter(label: string): number {
    let value = this.after(label);
    const point = this.at;
    if (this.isAt('', '.')) value += this.after('.') / 10 ** (this.at - point - 1);
    return this.isAt('', 'e') ? value / 10 ** this.after('e-') : value;
  }
}
