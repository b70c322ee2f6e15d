/**
 * Nearly every row of a store is a plain finished call, with its keys in the order that OpenCode writes.
 * Totals take the numbers from such a row without building its objects. Any other row is parsed in full.
 */
import type { StoredTokens } from './usage.js';

export interface PlainCall {
  readonly agent: string;
  readonly started: number;
  readonly cost: number;
  readonly tokens: StoredTokens;
}

const TEXT = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
const AGENT = String.raw`"agent":"([\w .-]*)"`;
const VARIANT = `(?:,"variant":${TEXT})?`;
const COST_AND_TOKENS =
  String.raw`"cost":(\d+(?:\.\d+)?(?:e-\d+)?),"tokens":\{(?:"total":(\d+),)?"input":(\d+),"output":(\d+),` +
  String.raw`"reasoning":(\d+),"cache":\{(?:"read":(\d+),"write":(\d+)|"write":(\d+),"read":(\d+))\}\}`;
const FINISH = '"finish":"(?:stop|tool-calls|length)"';

const USER_V1 = /^\{"role":"user",.*\}$/;
const CALL_V1 = new RegExp(
  String.raw`^\{"parentID":${TEXT},"role":"assistant","mode":${TEXT},${AGENT}${VARIANT},` +
    String.raw`"path":\{"cwd":${TEXT},"root":${TEXT}\},${COST_AND_TOKENS},"modelID":${TEXT},` +
    String.raw`"providerID":${TEXT},"time":\{"created":(\d+),"completed":\d+\},${FINISH}\}$`,
);

// A 2.x row holds its tools' whole output between these two.
const HEAD_V2 = new RegExp(
  String.raw`^\{"time":\{"created":(\d+),"streamed":\d+,"completed":\d+\},${AGENT},`,
);
const TAIL_V2 = new RegExp(String.raw`[\]}],${FINISH}(?:,"rawFinish":${TEXT})?,${COST_AND_TOKENS}\}$`);
const HEAD_BYTES = 160;
const TAIL_BYTES = 240;

export function isPlainUserV1(json: string): boolean {
  return USER_V1.test(json);
}

export function plainCallV1(json: string): PlainCall | undefined {
  const match = CALL_V1.exec(json);
  return match ? plainCall(match[1]!, match[11]!, match, 2) : undefined;
}

export function plainCallV2(json: Buffer): PlainCall | undefined {
  const head = HEAD_V2.exec(json.toString('latin1', 0, HEAD_BYTES));
  const tail = TAIL_V2.exec(json.toString('latin1', Math.max(0, json.length - TAIL_BYTES)));
  return head && tail ? plainCall(head[2]!, head[1]!, tail, 1) : undefined;
}

/** `at` is the first group of COST_AND_TOKENS. */
function plainCall(agent: string, started: string, groups: RegExpExecArray, at: number): PlainCall {
  return {
    agent,
    started: Number(started),
    cost: Number(groups[at]),
    tokens: {
      total: Number(groups[at + 1] ?? 0),
      input: Number(groups[at + 2]),
      output: Number(groups[at + 3]),
      reasoning: Number(groups[at + 4]),
      cache: {
        read: Number(groups[at + 5] ?? groups[at + 8]),
        write: Number(groups[at + 6] ?? groups[at + 7]),
      },
    },
  };
}
