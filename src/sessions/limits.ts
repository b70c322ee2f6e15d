import type { Limits, SessionInfo } from './model.js';

const V1_MAX_OUTPUT = 32_000;
const V1_MAX_RESERVE = 20_000;
const V2_MARGIN = 0.15;
const V2_MIN_MARGIN = 16_000;
const V2_MIN_MARGIN_FROM = 32_000;

/** The context at which OpenCode compacts with its default settings. Shardwise's own calls never do. */
export function compactionLine(
  source: SessionInfo['source'],
  { context, input, output }: Limits,
): number | null {
  if (source === 'shardwise') return null;
  if (source === 'opencode-2') return lineOfV2(Math.min(context, input || context));
  const reply = Math.min(output || V1_MAX_OUTPUT, V1_MAX_OUTPUT);
  const line = input ? input - Math.min(reply, V1_MAX_RESERVE) : context - reply;
  return line > 0 ? line : null;
}

/** The lowest line of any 2.x window that is at least this wide. The margin jumps, so wider can be lower. */
export function lowestLineOfV2(window: number): number {
  return Math.min(lineOfV2(window), lineOfV2(Math.max(window, V2_MIN_MARGIN_FROM)));
}

function lineOfV2(window: number): number {
  return window - Math.max(Math.floor(window * V2_MARGIN), window >= V2_MIN_MARGIN_FROM ? V2_MIN_MARGIN : 0);
}
