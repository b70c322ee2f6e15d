import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import * as z from 'zod';
import { UserError } from '../support/errors.js';
import { homePath } from '../support/home.js';
import { readStored, writeStored } from '../support/stored-json.js';
import { analysisAnswer, type AnalysisRequest, plan } from './contracts.js';
import { namesIn } from '../support/folders.js';

const ANALYSIS_REF = /^qa2_[0-9a-f-]{36}$/;

const checkpoint = z.object({
  analysisRef: z.string(),
  resultRef: z.string(),
  instruction: z.string(),
  createdAt: z.string(),
  /** The stored result that is read: `resultRef` itself, or the copy of a remote one once that is whole. */
  storedRef: z.string().optional(),
  plan: plan.optional(),
  finishedCalls: z.number(),
  answer: analysisAnswer.optional(),
});
export type Checkpoint = z.infer<typeof checkpoint>;

export function isAnalysisRef(text: string): boolean {
  return ANALYSIS_REF.test(text);
}

export function analysisFolder(analysisRef: string): string {
  return homePath('analyses', analysisRef);
}

export function checkpointPath(analysisRef: string): string {
  return join(analysisFolder(analysisRef), 'checkpoint.json');
}

export function newCheckpoint({ resultRef, instruction }: AnalysisRequest): Checkpoint {
  return {
    analysisRef: `qa2_${randomUUID()}`,
    resultRef,
    instruction,
    createdAt: new Date().toISOString(),
    finishedCalls: 0,
  };
}

export function saveCheckpoint(state: Checkpoint): Promise<void> {
  return writeStored(checkpointPath(state.analysisRef), state);
}

export async function openCheckpoint(analysisRef: string): Promise<Checkpoint> {
  const state = isAnalysisRef(analysisRef) && (await readStored(checkpointPath(analysisRef), checkpoint));
  if (state) return state;
  throw new UserError(`There is no analysis ${JSON.stringify(analysisRef)}. "shardwise results" lists them.`);
}

/** Newest first. A damaged analysis is left out, and can still be deleted by its name. */
export async function listAnalyses(): Promise<Checkpoint[]> {
  const states: Checkpoint[] = [];
  for (const name of await namesIn(homePath('analyses'))) {
    const state = await openCheckpoint(name).catch(() => undefined);
    if (state) states.push(state);
  }
  return states.sort((a, b) => b.createdAt.localeCompare(a.createdAt));
}
