import { chunk } from 'es-toolkit';
import pLimit from 'p-limit';
import { type Model, ModelError } from '../models/model.js';
import { checkCitations, citedRows } from './citations.js';
import type { Plan } from './contracts.js';
import {
  BATCH_SYSTEM,
  clipRow,
  clipToTokens,
  columnsLine,
  FINAL_SYSTEM,
  promptOf,
  REDUCE_SYSTEM,
  rowLabel,
  statisticsText,
  stepName,
} from './prompts.js';
import { rowLines, type StoredResult } from './results/store.js';
import { CLIPPED_MARK, clippedRowsIn, type Steps } from './steps.js';

interface Work {
  readonly result: StoredResult;
  readonly instruction: string;
  readonly plan: Plan;
  readonly model: Model;
  readonly concurrency: number;
  readonly signal: AbortSignal;
  readonly steps: Steps;
  /** Hears of each call once its step is saved. */
  readonly onCall: () => Promise<void>;
}

/** What is known of a run of rows. Its text stays on disk, in its step. */
interface Summary {
  readonly first: number;
  readonly last: number;
  readonly step: string;
  /** The citations that passed the check. */
  readonly cited: readonly number[];
}

/** The input of one call. `parts` is read only if the call is made. */
interface Input extends Pick<Summary, 'first' | 'last'> {
  readonly parts: () => Promise<string[]>;
  readonly wasShown: (row: number) => boolean;
}

/** One call for each page, then one for each group of summaries, until one is left. */
export async function mapReduce(work: Work) {
  const { result, plan, model, steps, signal } = work;
  const statistics = statisticsText(result, plan.statisticsTokens);
  const tally = { callIds: [] as string[], rejectedCitations: 0, clippedRows: 0 };

  async function summarize(
    level: number,
    position: number,
    input: Input,
    isFinal: boolean,
  ): Promise<Summary> {
    const name = stepName(level, position);
    if (!steps.has(name)) {
      const maxOutputTokens = level === 0 ? plan.batchOutputMaxTokens : plan.reduceOutputMaxTokens;
      const parts = [columnsLine(result), ...(await input.parts()), ...(isFinal ? [statistics.text] : [])];
      const prompt = promptOf(name, parts, work.instruction, maxOutputTokens);
      const system = isFinal ? FINAL_SYSTEM : level === 0 ? BATCH_SYSTEM : REDUCE_SYSTEM;
      const agent = level === 0 ? 'result-batch' : 'result-reduce';
      const { callId, text } = await model.call({ agent, system, prompt, maxOutputTokens, signal });
      if (!text) throw new ModelError('invalid_reply', `${model.name} gave an empty reply.`);
      await steps.save(name, { callId, reply: text, clippedRows: clippedRowsIn(prompt) });
      await work.onCall();
    }
    const step = await steps.read(name);
    const { text, rejected } = checkCitations(
      step.reply,
      (row) => input.wasShown(row) || (isFinal && statistics.rows.includes(row)),
    );
    tally.callIds.push(step.callId);
    tally.rejectedCitations += rejected;
    tally.clippedRows += step.clippedRows;
    return { first: input.first, last: input.last, step: name, cited: citedRows(text) };
  }

  let next = 1;
  const pages = plan.pages.map((rows) => pageInput(result, next, (next += rows) - 1, plan.pageBytes));
  let summaries = await inParallel(pages, work, (page, position) =>
    summarize(0, position, page, pages.length === 1),
  );
  for (let level = 1; summaries.length > 1; level++) {
    const groups = chunk(summaries, plan.reduceGroupSize);
    summaries = await inParallel(groups, work, (group, position) =>
      group.length === 1
        ? group[0]!
        : summarize(level, position, groupInput(group, work), groups.length === 1),
    );
  }
  return { summary: summaries[0] ? await textOf(summaries[0], steps) : 'The result has no rows.', ...tally };
}

async function textOf({ step, cited }: Summary, steps: Steps): Promise<string> {
  return checkCitations((await steps.read(step)).reply, (row) => cited.includes(row)).text;
}

function pageInput(result: StoredResult, first: number, last: number, pageBytes: number): Input {
  async function parts(): Promise<string[]> {
    const lines: string[] = [];
    for await (const line of rowLines(result, first)) {
      const label = rowLabel(first + lines.length);
      const room = pageBytes - label.length - 1;
      lines.push(
        label +
          (Buffer.byteLength(line) <= room ? line : clipRow(line, room - CLIPPED_MARK.length) + CLIPPED_MARK),
      );
      if (first + lines.length > last) break;
    }
    return [lines.join('\n')];
  }
  return { first, last, parts, wasShown: (row) => first <= row && row <= last };
}

function groupInput(group: readonly Summary[], { steps, plan }: Work): Input {
  async function note(summary: Summary): Promise<string> {
    const text = JSON.stringify(await textOf(summary, steps));
    return `Note on rows ${summary.first} to ${summary.last}: ${clipToTokens(text, plan.summaryTokens)}`;
  }
  return {
    first: group[0]!.first,
    last: group.at(-1)!.last,
    parts: () => Promise.all(group.map(note)),
    wasShown: (row) => group.some(({ cited }) => cited.includes(row)),
  };
}

/** After a failure nothing new starts, but calls in flight are already paid for: they finish and are saved. */
async function inParallel<T, R>(
  items: readonly T[],
  { concurrency, signal }: Work,
  each: (item: T, position: number) => R | Promise<R>,
): Promise<R[]> {
  const results: R[] = [];
  const failures: unknown[] = [];
  const attempt = async (item: T, position: number) => {
    if (failures.length > 0) return;
    try {
      signal.throwIfAborted();
      results[position] = await each(item, position);
    } catch (error) {
      failures.push(error);
    }
  };
  const limit = pLimit(concurrency);
  await Promise.all(items.map((item, position) => limit(attempt, item, position)));
  if (failures.length > 0) throw failures[0];
  return results;
}
