import * as z from 'zod';
import { failed } from './failure.js';
import { AGENT, finished, usageSchema, type Protocol } from './protocol.js';

const eventSchema = z.object({
  type: z.string(),
  properties: z.object({
    sessionID: z.string().optional(),
    status: z.object({ type: z.string(), message: z.string().default('') }).optional(),
    error: z
      .object({
        name: z.string(),
        data: z.object({ message: z.string(), statusCode: z.number(), responseBody: z.string() }).partial(),
      })
      .optional(),
    part: z
      .object({
        sessionID: z.string(),
        type: z.string(),
        text: z.string().default(''),
        time: z.object({ end: z.number().optional() }).optional(),
        reason: z.string().default(''),
        tokens: usageSchema.optional(),
      })
      .optional(),
  }),
});

export const version1: Protocol = {
  readyPath: '/global/health',
  eventsPath: '/event',

  async createSession(post, title, parentID) {
    return z.object({ id: z.string() }).parse(await post('/session', { title, parentID })).id;
  },

  async prompt(post, session, { system, prompt }, model) {
    await post(`/session/${session}/prompt_async`, {
      agent: AGENT,
      model: model && { providerID: model.provider, modelID: model.id },
      tools: { '*': false },
      system,
      parts: [{ type: 'text', text: prompt }],
    });
  },

  interrupt: (post, session) => post(`/session/${session}/abort`, {}),

  read(event, session) {
    const { type, properties } = eventSchema.safeParse(event).data ?? {};
    const { sessionID, status, error, part } = properties ?? {};
    if ((sessionID ?? part?.sessionID) !== session) return undefined;
    if (error)
      return failed(error.data.message ?? error.name, error.data.statusCode, error.data.responseBody);
    if (status?.type === 'retry') return failed(status.message);
    if (type === 'session.idle') return { kind: 'idle' };
    // The prompt is a text part too, but has no end time.
    if (part?.type === 'text' && part.time?.end) return { kind: 'text', text: part.text };
    if (part?.type === 'step-finish' && part.tokens) return finished(part.reason, part.tokens);
    return { kind: 'alive' };
  },
};
