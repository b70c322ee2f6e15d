import { join } from 'node:path';
import * as z from 'zod';
import { loggedCall, SESSION_FILE } from '../models/call-log.js';
import { namesIn } from '../support/folders.js';
import { readStored, writeStored } from '../support/stored-json.js';
import { stepOfPrompt } from './prompts.js';

const step = z.object({ callId: z.string(), reply: z.string(), clippedRows: z.number() });
type Step = z.infer<typeof step>;

export function callsFolder(analysisFolder: string): string {
  return join(analysisFolder, 'calls');
}

async function storedNames(folder: string): Promise<string[]> {
  const files = (await namesIn(folder)).filter((file) => file.endsWith('.json') && file !== SESSION_FILE);
  return files.map((file) => file.slice(0, -'.json'.length));
}

/** Every call that was started, including those that failed. */
export function loggedCallIds(analysisFolder: string): Promise<string[]> {
  return storedNames(callsFolder(analysisFolder));
}

/** The finished calls. Each has a file of its own, so neither saving one nor memory grows with their number. */
export class Steps {
  private readonly names = new Set<string>();

  private constructor(private readonly folder: string) {}

  static async open(analysisFolder: string): Promise<Steps> {
    const steps = new Steps(join(analysisFolder, 'steps'));
    const unsaved = new Set(await loggedCallIds(analysisFolder));
    for (const name of await storedNames(steps.folder)) {
      steps.names.add(name);
      unsaved.delete((await steps.read(name)).callId);
    }

    // A kill can fall after a reply is logged and before its step is saved. That call is finished too.
    for (const callId of unsaved) {
      const call = await readStored(join(callsFolder(analysisFolder), `${callId}.json`), loggedCall);
      const name = call && stepOfPrompt(call.prompt);
      if (name && call.reply && !call.error && !steps.has(name)) {
        await steps.save(name, { callId, reply: call.reply, clippedRows: clippedRowsIn(call.prompt) });
      }
    }
    return steps;
  }

  get count(): number {
    return this.names.size;
  }

  has(name: string): boolean {
    return this.names.has(name);
  }

  async read(name: string): Promise<Step> {
    return (await readStored(join(this.folder, `${name}.json`), step))!;
  }

  async save(name: string, finished: Step): Promise<void> {
    await writeStored(join(this.folder, `${name}.json`), finished);
    this.names.add(name);
  }
}

export const CLIPPED_MARK = ' (cut short)';

export function clippedRowsIn(prompt: string): number {
  return prompt.split('\n').filter((line) => line.startsWith('#row-') && line.endsWith(CLIPPED_MARK)).length;
}
