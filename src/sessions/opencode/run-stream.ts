import * as z from 'zod';
import type { SessionInfo, Transcript } from '../model.js';
import { checked, parseJson, type Skip, type StoredRecord } from './records.js';
import { transcriptV1 } from './v1.js';

export const eventSchema = z.object({
  type: z.string(),
  timestamp: z.number(),
  sessionID: z.string(),
  error: z.unknown().optional(),
  part: z.looseObject({ messageID: z.string() }).optional(),
});
type RunEvent = z.infer<typeof eventSchema>;

interface Message {
  id: string;
  updated: number;
  data: Record<string, unknown>;
  parts: StoredRecord[];
}

/** Reads the lines of `opencode run --format json` by putting together the messages that they tell of. */
export function readRunStream(
  lines: readonly string[],
  name: string,
  skip: Skip,
): [SessionInfo, Transcript][] {
  const eventsBySession = new Map<string, RunEvent[]>();
  lines.forEach((line, index) => {
    if (line.trim() === '') return;
    const event = checked(
      { id: `${name}:${index + 1}`, updated: 0, data: parseJson(line) },
      eventSchema,
      skip,
    );
    if (!event) return;
    if (!eventsBySession.has(event.sessionID)) eventsBySession.set(event.sessionID, []);
    eventsBySession.get(event.sessionID)!.push(event);
  });

  return Array.from(eventsBySession, ([id, events]) => {
    const times = events.map((event) => event.timestamp).sort((a, b) => a - b);
    const session: SessionInfo = {
      id,
      parent_id: null,
      agent: null,
      title: name,
      source: events.some(isStepOfV2) ? 'opencode-2' : 'opencode-1',
      version: '',
      directory: '',
      created: times[0]!,
      updated: times.at(-1)!,
    };
    return [session, transcriptV1(session, messagesOf(events), skip)];
  });
}

/** Only 1.x adds up a step's tokens. */
function isStepOfV2({ part }: RunEvent): boolean {
  return part?.tokens instanceof Object && !('total' in part.tokens);
}

function messagesOf(events: readonly RunEvent[]): Message[] {
  const messages: Message[] = [];
  const start = (id: string, created: number): Message => {
    const data = { role: 'assistant', time: { created } };
    messages.push({ id, updated: created, data, parts: [] });
    return messages.at(-1)!;
  };

  for (const { type, timestamp, sessionID, error, part } of events) {
    const last = messages.at(-1);
    if (type === 'error') {
      // A refused call prints no `step_start`.
      const isOpen = last && !last.data.finish && !last.data.error;
      const failed = isOpen ? last : start(`${sessionID}:${messages.length + 1}`, timestamp);
      failed.data.error = error;
      failed.updated = timestamp;
    } else if (part?.synthetic === true) {
      if (last && continuesAfterCompaction(part)) last.data.summary = true;
    } else if (part) {
      const known = messages.findLast((message) => message.id === part.messageID);
      const message = known ?? start(part.messageID, timestamp);
      message.updated = timestamp;
      message.parts.push({ id: `${part.messageID}:${message.parts.length}`, updated: timestamp, data: part });
      if (type === 'step_finish') {
        Object.assign(message.data, { finish: part.reason, tokens: part.tokens, cost: part.cost });
      }
    }
  }
  return messages;
}

/** The stream does not mark a summary, but 1.x follows one with this synthetic prompt. */
function continuesAfterCompaction({ metadata, text }: Record<string, unknown>): boolean {
  const isMarked = typeof metadata === 'object' && metadata !== null && 'compaction_continue' in metadata;
  return isMarked || String(text).startsWith('Continue if you have next steps');
}
