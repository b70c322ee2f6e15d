import * as z from 'zod';
import { promptTokens, usage, type Usage } from '../models/model.js';

const toolUseSchema = z.object({
  name: z.string(),
  /** The file, command or task that it was given. */
  target: z.string(),
  status: z.enum(['pending', 'running', 'completed', 'error']),
  result_characters: z.number(),
  /** For a read, the lines asked for: another range of the same file is paging, not a repeat. */
  read_range: z.string().optional(),
  changed_files: z.array(z.string()).optional(),
  dispatch: z
    .object({
      agent: z.string(),
      /** A hash of the prompt, which is enough to tell a repeated task. */
      task: z.string(),
      child_id: z.string().optional(),
      /** Goes on with an earlier child, and starts none. */
      continues: z.boolean(),
    })
    .optional(),
});
export type ToolUse = z.infer<typeof toolUseSchema>;

export const callSchema = z.object({
  id: z.string(),
  kind: z.enum(['call', 'auto_compaction', 'manual_compaction']),
  model: z.string(),
  started: z.number(),
  /** The last sign of life. */
  updated: z.number(),
  ending: z.enum(['finished', 'open', 'aborted', 'too_long', 'timed_out', 'cut_short', 'failed']),
  error: z.string().optional(),
  /** An earlier stream of this call broke off and was tried again. */
  retried: z.boolean(),
  /** Copied by a fork: drawn, but counted only in the session that made it. */
  inherited: z.boolean(),
  /** Null when the call does not count: it never finished and has no tokens. */
  usage: usage.nullable(),
  cost: z.number(),
  tools: z.array(toolUseSchema),
  /** The length of what the user typed since the call before. */
  user_characters: z.number(),
});
export type Call = z.infer<typeof callSchema>;
export type Ending = Call['ending'];

export const sessionInfoSchema = z.object({
  id: z.string(),
  parent_id: z.string().nullable(),
  agent: z.string().nullable(),
  title: z.string(),
  source: z.enum(['opencode-1', 'opencode-2', 'shardwise']),
  /** Of the program that started the session; empty when the log does not say. */
  version: z.string(),
  directory: z.string(),
  created: z.number(),
  updated: z.number(),
});
export type SessionInfo = z.infer<typeof sessionInfoSchema>;

/** A model's window, in tokens. */
export const limitsSchema = z.object({
  context: z.number().positive(),
  input: z.number().optional(),
  output: z.number().optional(),
});
export type Limits = z.infer<typeof limitsSchema>;

/** A session's calls, and what only its messages tell. */
export interface Transcript {
  readonly agent: string | null;
  readonly calls: Call[];
  readonly limits?: Limits | undefined;
}

const CHARACTERS_PER_TOKEN = 4;

/** OpenCode's own estimate for text that no provider has counted. */
export function roughTokens(characters: number): number {
  return Math.round(characters / CHARACTERS_PER_TOKEN);
}

export function contextTotalOf(usage: Usage): number {
  return promptTokens(usage) + usage.output;
}
