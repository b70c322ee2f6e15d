import { promptTokens } from '../models/model.js';
import { SessionLogs } from './logs.js';
import { type Call, contextTotalOf, roughTokens, type ToolUse } from './model.js';
import { isCallLog } from './stores/locate.js';
import { noTotals, type Totals, totalsOf } from './totals.js';
import { type SessionDetail, TreeReader } from './tree.js';

const JUMP_TOKENS = 1000;
const JUMP_SHARE = 0.08;

type ToolResult = Pick<ToolUse, 'name' | 'target' | 'status'> & { readonly tokens: number };

export interface GraphCall extends Omit<Call, 'tools' | 'user_characters'> {
  /** Who made the call, in a graph that holds several agents' calls. */
  readonly agent: string | null;
  /** `tokens` is an estimate of the result's size. */
  readonly tools: ToolResult[];
  /** The prompt grew by this much over the last context. A null cause is the user's own message. */
  readonly jump?: { readonly tokens: number; readonly cause: ToolResult | null };
}

/** All that a token graph draws. It survives JSON. */
export interface TokenGraph {
  readonly calls: GraphCall[];
  readonly totals: Totals;
  readonly context_limit: number | null;
  readonly compacts_at: number | null;
}

/** A Shardwise log makes each call a child session, so its parent's graph shows them all. */
export function graphOf(session: SessionDetail, tree: readonly SessionDetail[]): TokenGraph {
  const isWholeLog = session.source === 'shardwise' && session.parent_id === null;
  const shown = isWholeLog ? tree : [session];
  return {
    calls: shown.flatMap(({ calls, agent }) => graphCalls(calls, isWholeLog ? agent : null)),
    totals: isWholeLog ? session.tree : totalsOf(session.calls),
    context_limit: shown.at(-1)?.limits?.context ?? null,
    compacts_at: session.compacts_at,
  };
}

/** Every call of one of Shardwise's own logs, in order. A folder without a log gives no calls. */
export async function graphOfCallLog(folder: string): Promise<TokenGraph> {
  const empty = { calls: [], totals: noTotals(), context_limit: null, compacts_at: null };
  if (!isCallLog(folder)) return empty;
  return SessionLogs.use([folder], async (logs) => {
    const tree = logs.roots[0] ? await new TreeReader(logs).read(logs.roots[0]) : [];
    return tree[0] ? graphOf(tree[0], tree) : empty;
  });
}

function graphCalls(calls: readonly Call[], agent: string | null): GraphCall[] {
  let before: Call | undefined;
  let typed = 0;
  return calls.map((call) => {
    const { tools, user_characters, ...shown } = call;
    typed += user_characters;
    const jump = before && jumpBetween(before, call, typed);
    // A summary replaces the context, so the next prompt does not grow out of it.
    if (call.usage) [before, typed] = [call.kind === 'call' ? call : undefined, 0];
    return { ...shown, agent, tools: tools.map(resultOf), jump };
  });
}

function jumpBetween(before: Call, call: Call, typed: number): GraphCall['jump'] {
  if (!before.usage || !call.usage || call.kind !== 'call') return undefined;
  const context = contextTotalOf(before.usage);
  const tokens = promptTokens(call.usage) - context;
  if (tokens < Math.max(JUMP_TOKENS, context * JUMP_SHARE)) return undefined;
  const [largest] = before.tools.toSorted((a, b) => b.result_characters - a.result_characters);
  if (largest && largest.result_characters >= typed) return { tokens, cause: resultOf(largest) };
  return typed > 0 ? { tokens, cause: null } : undefined;
}

function resultOf({ name, target, status, result_characters }: ToolUse): ToolResult {
  return { name, target, status, tokens: roughTokens(result_characters) };
}
