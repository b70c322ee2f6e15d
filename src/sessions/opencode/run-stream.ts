import * as z from 'zod';
import { groupsOf } from '../../support/groups.js';
import type { SessionInfo, Transcript } from '../model.js';
import { allChecked, parseJson, type Skip, type StoredRecord } from './records.js';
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
  const records = lines.flatMap((line, index) =>
    line.trim() === '' ? [] : { id: `${name}:${index + 1}`, updated: 0, data: parseJson(line) },
  );
  return groupsOf(allChecked(records, eventSchema, skip), (event) => event.sessionID).map((events) => {
    const times = events.map((event) => event.timestamp).sort((a, b) => a - b);
    const session: SessionInfo = {
      id: events[0]!.sessionID,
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
  const messages = new Map<string, Message>();
  let last: Message | undefined;
  const start = (id: string, created: number): Message => {
    const data = { role: 'assistant', time: { created } };
    last = { id, updated: created, data, parts: [] };
    messages.set(id, last);
    return last;
  };

  for (const { type, timestamp, sessionID, error, part } of events) {
    if (type === 'error') {
      // A refused call prints no `step_start`.
      const failed =
        last && !last.data.finish && !last.data.error
          ? last
          : start(`${sessionID}:${messages.size + 1}`, timestamp);
      failed.data.error = error;
      failed.updated = timestamp;
    } else if (part?.synthetic === true) {
      if (last && continuesAfterCompaction(part)) last.data.summary = true;
    } else if (part) {
      const message = messages.get(part.messageID) ?? start(part.messageID, timestamp);
      message.updated = timestamp;
      message.parts.push({ id: `${part.messageID}:${message.parts.length}`, updated: timestamp, data: part });
      if (type === 'step_finish') {
        Object.assign(message.data, { finish: part.reason, tokens: part.tokens, cost: part.cost });
      }
    }
  }
  return [...messages.values()];
}

/** The stream does not mark a summary, but 1.x follows one with this synthetic prompt. */
function continuesAfterCompaction({ metadata, text }: Record<string, unknown>): boolean {
  const isMarked = typeof metadata === 'object' && metadata !== null && 'compaction_continue' in metadata;
  return isMarked || String(text).startsWith('Continue if you have next steps');
}
