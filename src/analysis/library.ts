import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { UserError } from '../support/errors.js';
import { withLock } from '../support/lock.js';
import { analysisFolder, isAnalysisRef, listAnalyses } from './checkpoint.js';
import { isResultRef, listResults, resultFolder, type StoredResult } from './results/store.js';

/** A result as commands and tools describe it, with no row values. */
export function describeResult({ resultRef, rows, bytes, columns, source, sql, createdAt }: StoredResult) {
  return { resultRef, rows, bytes, columns: columns.map(({ name }) => name), source, sql, createdAt };
}

export async function listLibrary() {
  const [results, analyses] = await Promise.all([listResults(), listAnalyses()]);
  return {
    results: results.map(describeResult),
    analyses: analyses.map(
      ({ analysisRef, resultRef, storedRef, instruction, createdAt, finishedCalls, plan, answer }) => ({
        analysisRef,
        resultRef,
        storedRef,
        instruction,
        createdAt,
        finished: answer !== undefined,
        finishedCalls,
        calls: plan?.estimate.calls,
      }),
    ),
  };
}
export type Library = Awaited<ReturnType<typeof listLibrary>>;

/** Deletes an analysis, or a result with its analyses, whose logs hold its rows. Gives all that went. */
export async function deleteStored(ref: string): Promise<string[]> {
  const folder = isAnalysisRef(ref) ? analysisFolder(ref) : isResultRef(ref) ? resultFolder(ref) : undefined;
  if (!folder || !existsSync(folder))
    throw new UserError(`There is no result or analysis ${JSON.stringify(ref)}.`);

  const deleted: string[] = [];
  for (const { analysisRef, storedRef } of await listAnalyses()) {
    if (storedRef === ref) deleted.push(...(await deleteStored(analysisRef)));
  }
  await withLock(folder, `${ref} is running. Stop it first.`, () => rm(folder, { recursive: true }));
  return [...deleted, ref];
}
