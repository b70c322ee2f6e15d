import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { logCalls } from '../models/call-log.js';
import type { Model } from '../models/model.js';
import { messageOf, OptionError, UserError } from '../support/errors.js';
import { withLock } from '../support/lock.js';
import {
  analysisFolder,
  type Checkpoint,
  newCheckpoint,
  openCheckpoint,
  saveCheckpoint,
} from './checkpoint.js';
import { citedRows } from './citations.js';
import {
  type AnalysisAnswer,
  analysisLimits,
  type AnalysisLimits,
  analysisRequest,
  type AnalysisRequest,
  type Estimate,
} from './contracts.js';
import { mapReduce } from './map-reduce.js';
import { describeEstimate, isLarge, planAnalysis } from './plan.js';
import { copyRemoteResult, type ReadTool } from './results/remote.js';
import { findResult, openResult, type StoredResult } from './results/store.js';
import type { StoreOptions } from './results/writer.js';
import { callsFolder, loggedCallIds, Steps } from './steps.js';

export interface AnalyzeOptions extends StoreOptions {
  /** Only a finished analysis needs none. */
  readonly model?: Model;
  readonly limits?: Partial<AnalysisLimits>;
  /** Reads a result that is not in the store. */
  readonly readTool?: ReadTool;
  /** Asked before the first call. By default only a large run is held back, and resuming it says yes. */
  readonly confirm?: (estimate: Estimate, seenBefore: boolean) => boolean | Promise<boolean>;
}

/** Answers a question about a whole stored result. */
export async function analyze(asked: AnalysisRequest, options: AnalyzeOptions = {}): Promise<AnalysisAnswer> {
  const { data: request, error } = analysisRequest.safeParse(asked);
  if (!request) throw new UserError(error.issues[0]!.message);
  const { resumeAnalysisRef } = request;
  const resumed = resumeAnalysisRef !== undefined;

  const known = resumed ? await openCheckpoint(resumeAnalysisRef) : newCheckpoint(request);
  for (const field of ['resultRef', 'instruction'] as const) {
    if (known[field] !== request[field]) {
      throw new UserError(
        `Resuming needs the same ${field}. This analysis has ${JSON.stringify(known[field])}.`,
      );
    }
  }
  if (known.answer) return { ...known.answer, resumed };

  const { model, readTool, signal } = options;
  if (!resumed) {
    known.storedRef = (await (readTool ? findResult : openResult)(request.resultRef))?.resultRef;
  }
  if (!model)
    throw new OptionError(
      'Result analysis needs a model, and none is chosen. Row values will be sent to it.',
      '--provider',
    );
  if (!resumed) await saveCheckpoint(known);

  const { analysisRef } = known;
  options.progress?.(`Analysis ${analysisRef}`);
  try {
    const answer = await withLock(
      analysisFolder(analysisRef),
      'This analysis is already running.',
      async (lost) => {
        // Another run may have moved it on while this one waited.
        const state = await openCheckpoint(analysisRef);
        return (
          state.answer ??
          run(state, model, { ...options, signal: AbortSignal.any(signal ? [signal, lost] : [lost]) })
        );
      },
    );
    return { ...answer, resumed };
  } catch (cause) {
    throw new UserError(`${messageOf(cause)}\nResume with resumeAnalysisRef=${analysisRef}`, { cause });
  }
}

async function run(
  state: Checkpoint,
  model: Model,
  options: AnalyzeOptions & { signal: AbortSignal },
): Promise<AnalysisAnswer> {
  const { signal, progress, confirm = (estimate, seenBefore) => seenBefore || !isLarge(estimate) } = options;
  const { analysisRef, instruction } = state;
  const limits = analysisLimits.parse(options.limits ?? {});
  const folder = analysisFolder(analysisRef);
  const result = await storedResultOf(state, options);

  const seenBefore = state.plan !== undefined;
  const plan = (state.plan ??= await planAnalysis(result, instruction, model, limits, signal));
  await saveCheckpoint(state);
  const steps = await Steps.open(folder);
  if (steps.count === 0) {
    const cost = describeEstimate(plan.estimate);
    progress?.(cost);
    if (!(await confirm(plan.estimate, seenBefore))) {
      throw new UserError(
        `Nothing was sent, because this run needs the user's consent. ${cost} Resume if they agree.`,
      );
    }
  }

  state.finishedCalls = steps.count;
  // The count is only for lists, and the checkpoint grows with the pages, so it is saved once a percent.
  const callsPerSave = Math.ceil(plan.estimate.calls / 100);
  const outcome = await mapReduce({
    result,
    instruction,
    plan,
    model: logCalls(model, { folder: callsFolder(folder), agent: 'result-analysis', title: instruction }),
    concurrency: limits.concurrency,
    signal,
    steps,
    async onCall() {
      progress?.(`Call ${++state.finishedCalls} of ${plan.estimate.calls}`);
      if (state.finishedCalls % callsPerSave === 0) await saveCheckpoint(state);
    },
  });

  state.answer = {
    analysisRef,
    resultRef: result.resultRef,
    ...outcome,
    rowCount: result.rows,
    batchCount: plan.pages.length,
    resumed: false,
    callIds: [...new Set([...outcome.callIds, ...(await loggedCallIds(folder))])],
    citedRows: citedRows(outcome.summary),
  };
  await saveCheckpoint(state);
  return state.answer;
}

async function storedResultOf(state: Checkpoint, options: AnalyzeOptions): Promise<StoredResult> {
  if (state.storedRef) return openResult(state.storedRef);
  if (!options.readTool) throw new UserError('This result comes from a read tool; name that tool again.');
  const spool = join(analysisFolder(state.analysisRef), 'pages');
  const result = await copyRemoteResult(state.resultRef, options.readTool, spool, options);
  state.storedRef = result.resultRef;
  await saveCheckpoint(state);
  await rm(spool, { recursive: true });
  return result;
}
