import * as z from 'zod';
import type { Call, Ending, SessionInfo, Transcript } from '../model.js';
import { describeError, endingOfError, errorSchema } from './errors.js';
import { allChecked, checked, type Skip, type StoredRecord } from './records.js';
import { toolStateSchema, toolUseOf } from './tools.js';
import { hasDueTokens, hasTokens, isInherited, tokensSchema, usageOf } from './usage.js';

const contentSchema = z.compile(z.object({ name: z.string().optional(), state: toolStateSchema.optional() }));

const userSchema = z.object({ text: z.string().catch('') });

const callRecordSchema = z.compile(
  z
    .object({
      time: z.object({
        created: z.number(),
        streamed: z.number().nullish(),
        completed: z.number().nullish(),
      }),
      agent: z.string().optional(),
      model: z.object({ id: z.string(), providerID: z.string() }).optional(),
      content: z.array(contentSchema).default([]),
      finish: z.string().nullish(),
      /** `status` and `reason` belong to compactions. */
      status: z.string().optional(),
      reason: z.string().optional(),
      error: errorSchema.nullish(),
      cost: z.number().catch(0),
      tokens: tokensSchema.optional(),
    })
    .refine(hasDueTokens),
  { strict: true },
);
type CallRecord = z.infer<typeof callRecordSchema>;

interface MessageV2 extends StoredRecord {
  readonly type: string;
  /** Rows of `session_part`. Where there are any, they replace the message's `content`. */
  readonly parts?: readonly StoredRecord[];
}

/** Reads the messages of OpenCode 2.x, in order. A compaction is a billed call with a row of its own. */
export function transcriptV2(session: SessionInfo, messages: Iterable<MessageV2>, skip: Skip): Transcript {
  const calls: Call[] = [];
  let agent: string | null = null;
  let typed = 0;

  for (const record of messages) {
    if (record.type === 'user') typed += checked(record, userSchema, skip)?.text.length ?? 0;
    if (record.type !== 'assistant' && record.type !== 'compaction') continue;
    const message = checked(record, callRecordSchema, skip);
    if (!message) continue;
    const content = record.parts?.length ? allChecked(record.parts, contentSchema, skip) : message.content;
    const { created, streamed, completed } = message.time;
    const ending = endingOf(message);
    const compactionKind = message.reason === 'manual' ? 'manual_compaction' : 'auto_compaction';
    agent ??= message.agent ?? null;
    calls.push({
      id: record.id,
      kind: record.type === 'compaction' ? compactionKind : 'call',
      model: message.model ? `${message.model.providerID}/${message.model.id}` : '',
      started: created,
      updated: completed ?? Math.max(created, streamed ?? 0, record.updated),
      ending,
      error: message.error ? describeError(message.error) : undefined,
      retried: false,
      inherited: isInherited(created, session),
      // Rows that an upgrade copied have no `streamed`, and count tokens as their old version did.
      usage: usageOf(message.tokens, ending, streamed ? '2' : session.version),
      cost: message.cost,
      tools: content
        .filter(({ name, state }) => name && state)
        .map(({ name, state }) => toolUseOf(name!, state!)),
      user_characters: typed,
    });
    typed = 0;
  }
  return { agent, calls };
}

function endingOf({ error, finish, status, tokens, time }: CallRecord): Ending {
  if (error) return endingOfError(error);
  if (hasTokens(tokens) || status === 'completed') return 'finished';
  if (finish === 'unknown') return 'cut_short';
  if (finish && finish !== 'error') return 'finished';
  return time.completed || status === 'failed' ? 'failed' : 'open';
}
