import * as z from 'zod';

const PROVIDERS = ['openai', 'anthropic', 'opencode', 'replay', 'vscode'] as const;

const count = z.int().positive();

export const baseUrl = z
  .url({ protocol: /^https?$/, error: 'The base URL must start with http:// or https://.', abort: true })
  .refine((url) => !new URL(url).username && !new URL(url).password, {
    error: 'The base URL must hold no user name or password; give a key instead.',
  });

/** Plain data, so that it can cross to a worker. It may hold a key: never store or print it. */
export const modelConfig = z.object({
  provider: z.enum(PROVIDERS),
  /** The model's name; `provider/model` for OpenCode, and the folder of recorded calls for replay. */
  model: z.string().optional(),
  base_url: baseUrl.optional(),
  /** Without it, the provider's usual environment variable is read. */
  api_key: z.string().optional(),
  context_tokens: count.optional(),
  max_output_tokens: count.optional(),
  /** Added to each call's output limit, for models whose reasoning counts against it. */
  thinking_tokens: z.int().nonnegative().optional(),
  /** How long the provider may stay silent before the call counts as stalled. */
  timeout_seconds: z.number().positive().max(3600).optional(),
  /** The `opencode` program, when it is not on PATH. */
  program: z.string().optional(),
  /** Where the host answers for VS Code's own models, and shows previews. */
  channel: z.string().optional(),
  /** Show the host what would be sent, before the first call. */
  preview: z.boolean().optional(),
});
export type ModelConfig = z.infer<typeof modelConfig>;
