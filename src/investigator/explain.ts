import * as z from 'zod';
import { readJsonReply, REPAIR_TOKENS } from '../models/ask-json.js';
import type { Model } from '../models/model.js';
import { estimatePromptTokens } from '../models/tokens.js';
import { UserError } from '../support/errors.js';
import type { Explanation } from './artifact.js';
import { explanationOf } from './check.js';
import { type Excerpt, type Pack, PACK_CHARACTERS } from './inspect.js';
import { AGENT, promptFor, type Reading, SYSTEM } from './prompt.js';

const OUTPUT_TOKENS = 3000;
const SMALLEST_PACK = 1000;

const refinement = z.object({
  refine_terms: z.array(z.string().trim().min(1).max(200)).min(1).max(4),
  direct_answers: z.array(z.unknown()).max(0).optional(),
});

function outputTokensOf(model: Model): number {
  return Math.min(OUTPUT_TOKENS, model.maxOutputTokens, Math.floor(model.contextTokens / 4));
}

/** The largest pack that the model can read beside what `reading` already holds, if any. */
export function packThatFits(
  model: Model,
  reading: Reading,
  inspect: (characters: number) => Pack,
  characters = PACK_CHARACTERS,
): Pack | undefined {
  const room = model.contextTokens - outputTokensOf(model) - REPAIR_TOKENS;
  for (let size = characters; size >= SMALLEST_PACK; size *= 0.7) {
    const pack = inspect(size);
    const prompt = promptFor({ ...reading, excerpts: [...reading.excerpts, ...pack.excerpts] }, true);
    if (estimatePromptTokens({ system: SYSTEM, prompt }) <= room) return pack;
  }
  return undefined;
}

interface ExplainOptions {
  /** Looks up more names. Absent when no refinement is available. */
  readonly refine?: (terms: string[]) => Promise<readonly Excerpt[]>;
  readonly signal?: AbortSignal;
}

interface Explained {
  readonly explanation: Explanation;
  /** All that the model was shown. */
  readonly excerpts: readonly Excerpt[];
  readonly callIds: string[];
}

/** At most two calls: the second either reads the refinement that the first asked for, or repairs it. */
export async function explain(
  model: Model,
  first: Reading,
  { refine, signal }: ExplainOptions,
): Promise<Explained> {
  const callIds: string[] = [];
  async function ask(prompt: string): Promise<string> {
    const maxOutputTokens = outputTokensOf(model);
    const reply = await model.call({
      agent: AGENT,
      system: SYSTEM,
      prompt,
      maxOutputTokens,
      json: true,
      signal,
    });
    callIds.push(reply.callId);
    return reply.text;
  }

  const reply = await ask(promptFor(first, refine !== undefined));
  let reading = first;
  let answer = readJsonReply(reply, explanationOf(reading));
  if ('problem' in answer) {
    const request = readJsonReply(reply, refinement);
    let note = `\n\nYour last reply was refused:\n${answer.problem}\nReply again with the whole JSON object.`;
    if (refine && 'value' in request) {
      reading = { ...first, excerpts: [...first.excerpts, ...(await refine(request.value.refine_terms))] };
      note = '';
    }
    answer = readJsonReply(await ask(promptFor(reading, false) + note), explanationOf(reading));
  }
  if ('problem' in answer) {
    throw new UserError(
      `The artifact was refused, because the answer of ${model.name} failed its checks:\n${answer.problem}\n` +
        `Calls: ${callIds.join(', ')}. Ask with no model to see the evidence alone.`,
    );
  }
  return { explanation: answer.value, excerpts: reading.excerpts, callIds };
}
