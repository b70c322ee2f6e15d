import { detectFindings } from './findings/detect.js';
import { awaitedBy } from './findings/endings.js';
import type { Finding } from './findings/finding.js';
import { compactionLine } from './limits.js';
import type { SessionLogs, SessionSummary } from './logs.js';
import type { Call, Limits, SessionInfo } from './model.js';
import { ConfiguredLimits } from './opencode/configured-limits.js';
import { mergeTotals, type Totals, totalsOf } from './totals.js';

export interface SessionDetail extends SessionSummary {
  readonly depth: number;
  /** This session and all below it. */
  readonly tree: Totals;
  readonly limits: Limits | null;
  readonly compacts_at: number | null;
  /** The children that its open call waits for. */
  readonly waiting_on: string[];
  /** It never finished, and its parent started another for the same task. */
  orphan: boolean;
  readonly findings: Finding[];
  readonly calls: Call[];
}

/** Reads whole sessions, tool calls included, and finds what went wrong in them. */
export class TreeReader {
  private readonly configured = new ConfiguredLimits();

  /** `given` stands for the window of every OpenCode session. Without it, each session's own is looked up. */
  constructor(
    private readonly logs: SessionLogs,
    private readonly given?: Limits,
  ) {}

  /** The session and all below it, each before its children. */
  async read(top: SessionInfo): Promise<SessionDetail[]> {
    const details: SessionDetail[] = [];
    const childrenOf = new Map<string | null, SessionDetail[]>();
    // Backwards, so that each session finds its children ready.
    for (const { session, depth } of this.logs.treeOf(top).reverse()) {
      const detail = await this.detailOf(session, depth, childrenOf.get(session.id)?.reverse() ?? []);
      details.push(detail);
      if (!childrenOf.has(session.parent_id)) childrenOf.set(session.parent_id, []);
      childrenOf.get(session.parent_id)!.push(detail);
    }
    return details.reverse();
  }

  private async detailOf(
    session: SessionInfo,
    depth: number,
    children: SessionDetail[],
  ): Promise<SessionDetail> {
    const { agent, calls, limits: logged } = this.logs.transcript(session);
    const model = calls.findLast((call) => call.kind === 'call')?.model ?? '';
    const given = session.source === 'shardwise' ? undefined : this.given;
    const limits = given ?? logged ?? (await this.configured.of(model, session.directory)) ?? null;
    // A spread takes several times as long here.
    const own = calls
      .map((call, index) => Object.assign({ number: index + 1 }, call))
      .filter((call) => !call.inherited);
    linkChildren(own, children);

    const unfinishedChildren = new Set(
      children.filter((child) => !hasFinished(child)).map((child) => child.id),
    );
    const findings = detectFindings({ session, calls: own, limits, unfinishedChildren, now: Date.now() });
    const orphans = findings.flatMap((finding) =>
      finding.kind === 'duplicate_dispatch' ? finding.orphans : [],
    );
    for (const child of children) child.orphan = orphans.includes(child.id);

    const totals = totalsOf(calls);
    return {
      ...session,
      agent: session.agent ?? agent,
      ...totals,
      depth,
      tree: children.reduce((sum, child) => mergeTotals(sum, child.tree), totals),
      limits,
      compacts_at: limits && compactionLine(session.source, limits),
      waiting_on: own
        .slice(-1)
        .flatMap(awaitedBy)
        .flatMap((dispatch) => dispatch.child_id ?? []),
      orphan: false,
      findings,
      calls,
    };
  }
}

/** A call that asked for tools is no last word: another was due after it. */
function hasFinished({ calls }: SessionDetail): boolean {
  const last = calls.at(-1);
  return last?.ending === 'finished' && last.tools.length === 0;
}

/** 2.x names a child only once it returns. Until then its title and start time tell which it is. */
function linkChildren(calls: readonly Call[], children: readonly SessionInfo[]): void {
  const named = new Set(calls.flatMap((call) => call.tools.map((tool) => tool.dispatch?.child_id)));
  for (const [index, call] of calls.entries()) {
    const until = calls[index + 1]?.started ?? Infinity;
    for (const { dispatch, target } of call.tools) {
      if (!dispatch || dispatch.child_id) continue;
      dispatch.child_id = children.find(
        ({ id, created, title }) =>
          !named.has(id) && created >= call.started && created < until && title.startsWith(target),
      )?.id;
      named.add(dispatch.child_id);
    }
  }
}
