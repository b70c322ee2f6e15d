import { createHash } from 'node:crypto';
import { isPlainObject } from 'es-toolkit';
import * as z from 'zod';
import type { ToolUse } from '../model.js';

const TARGET_CHARACTERS = 200;
const TARGET_ARGUMENTS = ['description', 'command', 'pattern', 'url', 'query', 'name'];
const DISPATCHING_TOOLS = new Set(['task', 'subagent']);
const EDITING_TOOLS = new Set(['edit', 'multiedit', 'write', 'patch', 'apply_patch']);
const PATCHED_FILE = /^\*\*\* (?:Add|Update|Delete) File: (.+)$/gm;

/** Tools are free to put anything here, and 2.x keeps half-streamed input as a string. */
const openRecord = z.custom<Record<string, unknown>>(isPlainObject).catch({}).default({});

/** 1.x keeps a result in `output` and 2.x in `content`. The defaults spare the absent one a slow `catch`. */
export const toolStateSchema = z.object({
  status: z.enum(['pending', 'running', 'completed', 'error']).catch('pending'),
  input: openRecord,
  metadata: openRecord,
  output: z.string().catch('').default(''),
  content: z
    .array(z.object({ text: z.string().catch('') }))
    .catch([])
    .default([]),
});
type ToolState = z.infer<typeof toolStateSchema>;

/** Takes the tool and argument names of both 1.x and 2.x, since an upgraded store holds both. */
export function toolUseOf(name: string, state: ToolState): ToolUse {
  const { input, metadata } = state;
  const path = firstText(input, ['filePath', 'path']);
  const hasFile = name === 'read' || EDITING_TOOLS.has(name);
  const subject = hasFile ? undefined : firstText(input, TARGET_ARGUMENTS)?.slice(0, TARGET_CHARACTERS);
  const use: ToolUse = {
    name,
    target: subject ?? path ?? '',
    status: state.status,
    result_characters: state.content.reduce((sum, item) => sum + item.text.length, state.output.length),
  };

  if (name === 'read' && path)
    use.read_range = JSON.stringify([Number(input.offset) || 1, input.limit ?? null]);
  if (EDITING_TOOLS.has(name)) use.changed_files = path ? [path] : patchedFiles(input);
  if (DISPATCHING_TOOLS.has(name)) {
    const continued = firstText(input, ['task_id', 'sessionID', 'session_id']);
    const prompt = (firstText(input, ['prompt']) ?? '').trim().replace(/\s+/g, ' ');
    use.dispatch = {
      agent: firstText(input, ['subagent_type', 'agent']) ?? '',
      task: createHash('sha256').update(prompt).digest('hex').slice(0, 16),
      child_id: firstText(metadata, ['sessionId', 'sessionID']) ?? continued,
      continues: continued !== undefined,
    };
  }
  return use;
}

function patchedFiles(input: Record<string, unknown>): string[] {
  return Array.from((firstText(input, ['patchText']) ?? '').matchAll(PATCHED_FILE), (match) =>
    match[1]!.trim(),
  );
}

function firstText(record: Record<string, unknown>, keys: readonly string[]): string | undefined {
  return keys
    .map((key) => record[key])
    .find((value): value is string => typeof value === 'string' && value !== '');
}
