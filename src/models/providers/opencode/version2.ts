import * as z from 'zod';
import { failed } from './failure.js';
import { AGENT, finished, usageSchema, type Protocol } from './protocol.js';

const created = z.object({ data: z.object({ id: z.string() }) });

const eventSchema = z.object({
  type: z.string(),
  data: z.object({
    sessionID: z.string(),
    text: z.string().default(''),
    finish: z.string().default(''),
    tokens: usageSchema.optional(),
    error: z
      .object({
        message: z.string(),
        status: z.number().optional(),
        response: z.object({ body: z.string().optional() }).optional(),
      })
      .optional(),
  }),
});

export const version2: Protocol = {
  readyPath: '/api/session',
  eventsPath: '/api/event',

  async createSession(post, title, parentID, name) {
    const model = name && { providerID: name.provider, id: name.id };
    const permissions = [{ action: '*', resource: '*', effect: 'deny' }];
    return created.parse(await post('/api/session', { title, parentID, agent: AGENT, model, permissions }))
      .data.id;
  },

  async prompt(post, session, { system, prompt }) {
    await post(`/api/experimental/session/${session}/instructions/entries/system`, { value: system }, 'PUT');
    await post(`/api/session/${session}/prompt`, { text: prompt });
  },

  interrupt: (post, session) => post(`/api/session/${session}/interrupt`, {}),

  read(event, session) {
    const { type, data } = eventSchema.safeParse(event).data ?? {};
    if (data?.sessionID !== session) return undefined;
    if (data.error) return failed(data.error.message, data.error.status, data.error.response?.body);
    if (type === 'session.text.ended') return { kind: 'text', text: data.text };
    if (type === 'session.step.ended' && data.tokens) return finished(data.finish, data.tokens);
    return { kind: type?.match(/^session\.execution\.(succeeded|interrupted)$/) ? 'idle' : 'alive' };
  },
};
