import * as z from 'zod';
import type { Call, Ending, SessionInfo, Transcript } from '../model.js';
import { describeError, endingOfError, errorSchema } from './errors.js';
import { allChecked, checked, type Skip, type StoredRecord } from './records.js';
import { toolStateSchema, toolUseOf } from './tools.js';
import { hasDueTokens, hasTokens, isInherited, tokensSchema, usageOf } from './usage.js';

const assistantSchema = z
  .object({
    role: z.literal('assistant'),
    time: z.object({ created: z.number(), completed: z.number().nullish() }),
    agent: z.string().optional(),
    mode: z.string().optional(),
    providerID: z.string().default(''),
    modelID: z.string().default(''),
    summary: z.boolean().nullish(),
    finish: z.string().nullish(),
    error: errorSchema.nullish(),
    cost: z.number().catch(0),
    tokens: tokensSchema.optional(),
  })
  .refine(hasDueTokens);
type Assistant = z.infer<typeof assistantSchema>;

const messageSchema = z.compile(
  z.discriminatedUnion('role', [assistantSchema, z.object({ role: z.literal('user') })]),
  { strict: true },
);

// Compiled, since a store holds about a million of these.
const partSchema = z.compile(
  z.object({
    type: z.string(),
    text: z.string().nullish(),
    tool: z.string().optional(),
    state: toolStateSchema.optional(),
    auto: z.boolean().optional(),
    overflow: z.boolean().optional(),
    time: z.object({ start: z.number().optional(), end: z.number().optional() }).optional(),
  }),
  { strict: true },
);
type Part = z.infer<typeof partSchema>;

export interface MessageV1 extends StoredRecord {
  readonly parts: readonly StoredRecord[];
}

/** Reads the messages of OpenCode 1.x, in order. Each assistant message is one call. */
export function transcriptV1(session: SessionInfo, messages: Iterable<MessageV1>, skip: Skip): Transcript {
  const calls: Call[] = [];
  let agent: string | null = null;
  let typed = 0;
  let compaction: Part | undefined;

  for (const record of messages) {
    const message = checked(record, messageSchema, skip);
    if (!message) continue;
    const parts = allChecked(record.parts, partSchema, skip);

    if (message.role === 'user') {
      for (const part of parts) typed += part.text?.length ?? 0;
      compaction = parts.find((part) => part.type === 'compaction');
      // When OpenCode recovers from an overflow it stores no error; only this part tells of it.
      const refused = calls.at(-1);
      if (compaction?.overflow && refused && !refused.usage) refused.ending = 'too_long';
      continue;
    }
    const { providerID, modelID } = message;
    const ending = endingOf(message);
    const compactionKind = compaction?.auto === false ? 'manual_compaction' : 'auto_compaction';
    if (!message.summary) agent ??= message.agent ?? message.mode ?? null;
    calls.push({
      id: record.id,
      kind: message.summary ? compactionKind : 'call',
      model: providerID && modelID ? `${providerID}/${modelID}` : providerID || modelID,
      started: message.time.created,
      updated: message.time.completed ?? lastSignOfLife(record, message, parts),
      ending,
      error: message.error ? describeError(message.error) : undefined,
      retried: wasRetried(parts),
      inherited: isInherited(message.time.created, session),
      usage: usageOf(message.tokens, ending, session.version),
      cost: message.cost,
      tools: parts
        .filter(({ tool, state }) => tool && state)
        .map(({ tool, state }) => toolUseOf(tool!, state!)),
      user_characters: typed,
    });
    typed = 0;
  }
  return { agent, calls };
}

function endingOf({ error, finish, tokens, time }: Assistant): Ending {
  if (error) return endingOfError(error);
  if (hasTokens(tokens)) return 'finished';
  if (finish === 'unknown') return 'cut_short';
  if (finish && finish !== 'error') return 'finished';
  return time.completed ? 'failed' : 'open';
}

/** A retry reuses the message, and leaves a step that started and never finished. */
function wasRetried(parts: readonly Part[]): boolean {
  const steps = parts.map((part) => part.type).filter((type) => type.startsWith('step-'));
  return steps.some((type, index) => type === 'step-start' && steps[index + 1] === 'step-start');
}

function lastSignOfLife(record: MessageV1, message: Assistant, parts: readonly Part[]): number {
  const written = record.parts.map((part) => part.updated);
  const streamed = parts.map((part) => part.time?.end ?? part.time?.start ?? 0);
  return Math.max(message.time.created, record.updated, ...written, ...streamed);
}
