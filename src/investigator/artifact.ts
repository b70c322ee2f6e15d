import * as z from 'zod';
import { ROLES } from './syntax.js';

const text = z.string().trim().min(1);
/** Each is `path:line` or `path:lineA-lineB`. */
const evidence = z.array(text).min(1);
const claims = z.array(z.object({ statement: text, evidence })).default([]);
const notes = z.array(text).default([]);

/** What a model writes. With no model, only the answers and the limits are filled. */
export const explanation = z.object({
  direct_answers: z.array(z.object({ term: text, answer: text, evidence })),
  behavior: claims,
  call_chain: claims,
  settings: claims,
  necessary_conditions: claims,
  confounders: notes,
  runtime_predictions: notes,
  suggested_checks: notes,
  limits: notes,
  confidence: z.enum(['high', 'medium', 'low']),
});
export type Explanation = z.infer<typeof explanation>;

export const CITED_SECTIONS = ['behavior', 'call_chain', 'settings', 'necessary_conditions'] as const;
export const NOTE_SECTIONS = ['confounders', 'runtime_predictions', 'suggested_checks', 'limits'] as const;

export const artifact = z.object({
  question: z.string(),
  commit_sha: z.string(),
  code_context: z.object({ context_id: z.string(), repository: z.string(), lines_searched: z.number() }),
  /** No model read the evidence, so nothing is explained. */
  evidence_only: z.boolean(),
  focus_terms: z.array(z.string()),
  terms_without_hits: z.array(z.string()),
  ...explanation.shape,
  truncated: z.boolean(),
  refinement_available: z.boolean(),
  /** The pack, best first. Every citation lies in it. */
  excerpts: z.array(
    z.object({ citation: z.string(), role: z.enum(ROLES), within: z.string().optional(), code: z.string() }),
  ),
  stages: z.array(
    z.object({ name: z.enum(['prepare', 'inspect', 'inspect-refine', 'explain']), ms: z.number() }),
  ),
  call_ids: z.array(z.string()),
});
export type Artifact = z.infer<typeof artifact>;
export type Stage = Artifact['stages'][number];
