import { setImmediate as nextTurn } from 'node:timers/promises';
import { OptionError } from '../support/errors.js';
import { type Budget, type Excess, overBudget } from './budget.js';
import { describeFinding } from './findings/describe.js';
import type { Finding } from './findings/finding.js';
import { SessionLogs, type SessionSummary } from './logs.js';
import type { SessionDetail } from './tree.js';

export interface SessionsOptions {
  readonly id?: string;
  readonly findings?: boolean;
  readonly export?: string;
  readonly encoding?: string;
  readonly contextLimit?: number;
  readonly outputLimit?: number;
  readonly maxPeak?: number;
  readonly maxContext?: number;
  readonly maxCalls?: number;
  readonly maxTotal?: number;
}

export type ReportedSession = SessionSummary &
  Partial<Pick<SessionDetail, 'tree' | 'waiting_on' | 'orphan' | 'calls'>> & {
    readonly findings?: (Finding & { message: string })[];
  };

export interface SessionsReport {
  readonly sessions: readonly ReportedSession[];
  readonly skipped_rows: number;
  readonly unreadable: readonly string[];
  readonly over_budget: readonly Excess[];
}

interface Invocation {
  readonly signal: AbortSignal;
  readonly progress: (message: string) => void;
}

/** What the command line and the tools answer. */
export function reportSessions(
  paths: string[],
  options: SessionsOptions,
  invocation: Invocation,
): Promise<SessionsReport> {
  if (options.outputLimit && !options.contextLimit)
    throw new OptionError('An output limit needs a context limit.', '--context-limit');
  const report = async (logs: SessionLogs): Promise<SessionsReport> => {
    const needsTrees = options.id !== undefined || options.findings || options.export !== undefined;
    const sessions = needsTrees
      ? await readTrees(logs, options, invocation)
      : await logs.summaries(invocation.signal);
    const budget: Budget = {
      peak_effective: options.maxPeak,
      peak_context_total: options.maxContext,
      api_calls: options.maxCalls,
      sum_effective: options.maxTotal,
    };
    const over_budget = overBudget(sessions, budget);
    return { sessions, skipped_rows: logs.skipped, unreadable: logs.unreadable, over_budget };
  };
  return SessionLogs.use(paths, report, options.encoding);
}

/** Holds the calls of one tree at a time. */
async function readTrees(logs: SessionLogs, options: SessionsOptions, { signal, progress }: Invocation) {
  const { TreeReader } = await import('./tree.js');
  const { id, contextLimit, outputLimit } = options;
  const reader = new TreeReader(
    logs,
    contextLimit ? { context: contextLimit, output: outputLimit } : undefined,
  );
  const tops = id === undefined ? logs.roots : [logs.find(id)];
  if (options.export !== undefined && tops.length !== 1) {
    throw new OptionError(
      `An export holds one tree, and there are ${tops.length}. Choose one by its id.`,
      '--id',
    );
  }

  const sessions: ReportedSession[] = [];
  for (const top of tops) {
    const tree = await reader.read(top);
    for (const session of tree) sessions.push(reported(session, options));
    if (options.export !== undefined) {
      logs.requireReadable(tree);
      await (await import('./export.js')).exportTree(tree, options.export);
      progress(`Wrote ${options.export}`);
    }
    await nextTurn();
    signal.throwIfAborted();
  }
  logs.requireReadable(sessions);
  return sessions;
}

function reported({ findings, calls, ...session }: SessionDetail, options: SessionsOptions): ReportedSession {
  const described = findings.map((finding) => ({ ...finding, message: describeFinding(finding).en }));
  return {
    ...session,
    findings: options.findings ? described : undefined,
    calls: options.id === undefined ? undefined : calls,
  };
}
