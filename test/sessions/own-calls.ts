import { join } from 'node:path';
import { vi } from 'vitest';
import { logCalls } from '../../src/models/call-log.js';
import { type Model, ModelError } from '../../src/models/model.js';

const scripted: Model = {
  name: 'scripted',
  contextTokens: 8000,
  maxOutputTokens: 1000,
  async call({ prompt }) {
    if (prompt === 'hang') throw new ModelError('stalled', 'No reply for 60 s.');
    return {
      callId: '',
      text: `<b>${prompt}</b>`,
      usage: { input: 200, cache_read: 1000, cache_write: 0, output: 50 },
    };
  },
};

/** Logs one answered call and one stalled call under `home`. */
export async function logOwnCalls(home: string) {
  vi.stubEnv('SHARDWISE_HOME', home);
  const folder = join(home, 'cases', 'one', 'calls');
  const model = logCalls(scripted, { folder, agent: 'optimizer', title: 'orders.sql' });
  const ask = (agent: string, prompt: string) =>
    model.call({ agent, system: '', prompt, maxOutputTokens: 500 });
  const { callId } = await ask('sql-dis-dml-advisor', 'SELECT 1');
  await ask('sql-dis-review', 'hang').catch(() => {});
  vi.unstubAllEnvs();
  return { folder, callId };
}
