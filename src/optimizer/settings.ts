import * as z from 'zod';

/** Fixed once a case starts. */
export const settingsSchema = z.object({
  /** `interactive` asks before each further round. */
  mode: z.enum(['auto', 'interactive']).default('auto'),
  /** The share of the original's time that must be saved for approval. */
  threshold_percent: z.number().min(0).lt(100).default(20),
  max_rounds: z.int().min(1).default(3),
  /** Past it, only the costliest tables get statistics and index advice. */
  max_tables: z.int().min(1).default(20),
  /** False leaves the schema alone: no index is advised or tried. */
  indexes: z.boolean().default(true),
  /** Call the model in all five roles, even where it cannot change the outcome. */
  all_agents: z.boolean().default(false),
});
export type Settings = z.infer<typeof settingsSchema>;
