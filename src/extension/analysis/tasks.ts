import { analyze } from '../../analysis/analyze.js';
import { openCheckpoint } from '../../analysis/checkpoint.js';
import type { AnalysisRequest, Estimate } from '../../analysis/contracts.js';
import { isLarge } from '../../analysis/plan.js';
import { importFile, type ImportOptions } from '../../analysis/results/import-file.js';
import { runQuery } from '../../analysis/results/run-query.js';
import { openResult, readRows } from '../../analysis/results/store.js';
import type { ModelConfig } from '../../models/config.js';
import { withModel } from '../../models/open.js';
import type { ScriptStatement } from '../../sql/script.js';
import type { Access } from '../connections/access.js';
import type { Job } from '../worker/job.js';
import { PAGE_BYTES, PAGE_ROWS } from './page-size.js';
import type { Address, AnalysisView } from './protocol.js';

export { deleteStored, listLibrary } from '../../analysis/library.js';

interface Query {
  readonly script: string;
  readonly statement: ScriptStatement;
  readonly access: Access;
  readonly maxMegabytes: number;
}

export async function query({ script, access, ...rest }: Query, { signal, progress }: Job<string>) {
  const { settings, budgetSeconds } = access;
  return (await runQuery(script, settings, { ...rest, budgetSeconds, signal, progress })).resultRef;
}

export async function store(
  { path, ...options }: ImportOptions & { path: string },
  { signal, progress }: Job<string>,
) {
  return (await importFile(path, { ...options, signal, progress })).resultRef;
}

interface Host {
  readonly confirm: (estimate: Estimate) => Promise<boolean>;
}

export async function ask(
  { request, config }: { request: AnalysisRequest; config: ModelConfig },
  { signal, progress, host }: Job<string, Host>,
) {
  const confirm = (estimate: Estimate) => !isLarge(estimate) || host.confirm(estimate);
  return (await withModel(config, (model) => analyze(request, { model, confirm, signal, progress })))
    .analysisRef;
}

export async function describe({ resultRef, analysisRef }: Address) {
  const state = analysisRef === undefined ? undefined : await openCheckpoint(analysisRef);
  const analysis: AnalysisView | undefined = state && {
    instruction: state.instruction,
    finishedCalls: state.finishedCalls,
    calls: state.plan?.estimate.calls,
    answer: state.answer,
  };
  return { result: await openResult(resultRef), analysis: analysis ?? null };
}

export async function rows({ resultRef, first }: { resultRef: string; first: number }) {
  return readRows(await openResult(resultRef), first, { bytes: PAGE_BYTES, rows: PAGE_ROWS });
}

/** The request that resumes an analysis. */
export async function resumption(analysisRef: string): Promise<AnalysisRequest> {
  const { resultRef, instruction } = await openCheckpoint(analysisRef);
  return { resultRef, instruction, resumeAnalysisRef: analysisRef };
}
