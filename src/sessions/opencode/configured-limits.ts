import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import * as z from 'zod';
import { readTextFile } from '../../support/text-file.js';
import { type Limits, limitsSchema } from '../model.js';
import { openCodeFolder } from '../stores/locate.js';

const CONFIG_NAMES = ['opencode.jsonc', 'opencode.json'];

// Nothing but the limits is kept: these files also hold API keys.
const model = z.object({ limit: limitsSchema.optional() }).catch({});
const provider = z.object({ models: z.record(z.string(), model) }).catch({ models: {} });
const providers = z.record(z.string(), provider).catch({});
const config = z
  .object({ provider: providers, providers })
  .transform((both) => ({ ...both.provider, ...both.providers }))
  .catch({});
type Providers = z.infer<typeof providers>;

/** Logs hold no limits. This finds a model's in OpenCode's settings, or else in its cached model catalogue. */
export class ConfiguredLimits {
  private readonly files = new Map<string, Promise<Providers>>();

  /** `name` is `provider/model`, and `directory` the session's project. */
  async of(name: string, directory: string): Promise<Limits | undefined> {
    const [, providerId = '', modelId = ''] = /^([^/]+)\/(.+)$/.exec(name) ?? [];
    if (!modelId) return undefined;
    const configsIn = (folder: string) => (folder ? CONFIG_NAMES.map((file) => join(folder, file)) : []);
    const configs = [
      ...configsIn(directory),
      ...(process.env.OPENCODE_CONFIG ? [process.env.OPENCODE_CONFIG] : []),
      ...configsIn(openCodeFolder('XDG_CONFIG_HOME', '.config')),
    ];
    const catalogue = join(openCodeFolder('XDG_CACHE_HOME', '.cache'), 'models.json');
    for (const path of [...configs, catalogue]) {
      const found = await this.read(path, path === catalogue ? providers : config);
      const limit = found[providerId]?.models?.[modelId]?.limit;
      if (limit) return limit;
    }
    return undefined;
  }

  private read(path: string, schema: z.ZodType<Providers>): Promise<Providers> {
    if (!this.files.has(path)) {
      // Settings that cannot be read leave the limit unknown; they are no reason to hide a log.
      const text = existsSync(path) ? readTextFile(path).catch(() => '') : Promise.resolve('');
      this.files.set(
        path,
        text.then((json) => schema.parse(parse(json))),
      );
    }
    return this.files.get(path)!;
  }
}
