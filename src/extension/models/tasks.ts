import * as z from 'zod';
import { askJson } from '../../models/ask-json.js';
import type { ModelConfig } from '../../models/config.js';
import { openModel } from '../../models/open.js';
import type { Job } from '../worker/job.js';

/** Rejects unless the model answers with JSON, as every sub-agent must. Nothing of the user's is sent. */
export async function testModel(config: ModelConfig, { signal }: Job): Promise<string> {
  const model = await openModel(config);
  try {
    const request = {
      system: 'You answer in JSON.',
      prompt: 'Reply with {"ok": true}',
      maxOutputTokens: 200,
    };
    await askJson(model, { ...request, agent: 'connection-test', signal }, z.object({ ok: z.literal(true) }));
    return model.name;
  } finally {
    await model.close();
  }
}
