import { join } from 'node:path';
import * as z from 'zod';
import { loggedCall, SESSION_FILE } from '../models/call-log.js';
import { readStored, writeStored } from '../support/stored-json.js';
import { namesIn } from '../support/folders.js';
import { stepOfPrompt } from './prompts.js';

const step = z.object({ callId: z.string(), reply: z.string(), clippedRows: z.number() });
export type Step = z.infer<typeof step>;

export function callsFolder(analysisFolder: string): string {
  return join(analysisFolder, 'calls');
}

/** Each finished call has a file of its own, so saving one costs the same however many came before. */
export function saveStep(analysisFolder: string, name: string, finished: Step): Promise<void> {
  return writeStored(join(analysisFolder, 'steps', `${name}.json`), finished);
}

async function storedNames(folder: string): Promise<string[]> {
  const files = (await namesIn(folder)).filter((file) => file.endsWith('.json') && file !== SESSION_FILE);
  return files.map((file) => file.slice(0, -'.json'.length));
}

/** Every call that was started, including those that failed. */
export function loggedCallIds(analysisFolder: string): Promise<string[]> {
  return storedNames(callsFolder(analysisFolder));
}

export async function finishedSteps(analysisFolder: string): Promise<Map<string, Step>> {
  const steps = new Map<string, Step>();
  for (const name of await storedNames(join(analysisFolder, 'steps'))) {
    steps.set(name, (await readStored(join(analysisFolder, 'steps', `${name}.json`), step))!);
  }

  // A kill can fall after a reply is logged and before its step is saved. That call is finished too.
  const saved = new Set(Array.from(steps.values(), ({ callId }) => callId));
  for (const callId of (await loggedCallIds(analysisFolder)).filter((id) => !saved.has(id))) {
    const call = await readStored(join(callsFolder(analysisFolder), `${callId}.json`), loggedCall);
    const name = call && stepOfPrompt(call.prompt);
    if (name && call.reply && !call.error && !steps.has(name)) {
      steps.set(name, { callId, reply: call.reply, clippedRows: clippedRowsIn(call.prompt) });
    }
  }
  return steps;
}

export const CLIPPED_MARK = ' (cut short)';

export function clippedRowsIn(prompt: string): number {
  return prompt.split('\n').filter((line) => line.startsWith('#row-') && line.endsWith(CLIPPED_MARK)).length;
}
