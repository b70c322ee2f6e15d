import { isDeepStrictEqual } from 'node:util';
import { applyEdits, modify, parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import * as z from 'zod';
import type { ManagedFile } from './managed-file.js';

const SERVER = 'shardwise';
/** OpenCode's own limit on a tool call is shorter than a baseline may take. */
const TIMEOUT_MS = 900_000;

const configSchema = z.object({
  mcp: z
    .object({
      [SERVER]: z
        .object({ type: z.string().optional(), command: z.array(z.string()).default([]) })
        .optional(),
    })
    .optional(),
});

/** The user's `opencode.json`. Only our own server's entry is edited, so comments and layout stay. */
export function configFile(path: string, launch: readonly string[]): ManagedFile {
  const entry = { type: 'local', command: [...launch, 'mcp'], timeout: TIMEOUT_MS };
  const fresh = `${JSON.stringify({ $schema: 'https://opencode.ai/config.json', mcp: { [SERVER]: entry } }, null, 2)}\n`;

  return {
    path,
    fresh,
    inspect(text) {
      const errors: ParseError[] = [];
      const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
      if (errors[0]) {
        const line = text.slice(0, errors[0].offset).split('\n').length;
        return { status: 'broken', problem: `line ${line}: ${printParseErrorCode(errors[0].error)}` };
      }
      const { data, error } = configSchema.safeParse(value);
      if (!data) return { status: 'broken', problem: z.prettifyError(error).replaceAll('\n', '') };

      const found = data.mcp?.[SERVER];
      if (!found)
        return { status: 'drifted', problem: `it has no mcp.${SERVER}`, text: withValue(text, [], entry) };
      // Flags after `mcp`, and the entry's other fields, are the user's.
      const flags = found.command.includes('mcp')
        ? found.command.slice(found.command.indexOf('mcp') + 1)
        : [];
      const command = [...entry.command, ...flags];
      if (isDeepStrictEqual(found, { type: entry.type, command })) return undefined;
      return {
        status: 'drifted',
        problem: `mcp.${SERVER} starts another program`,
        text: withValue(withValue(text, ['type'], entry.type), ['command'], command),
      };
    },
  };
}

function withValue(text: string, path: string[], value: unknown): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length };
  return applyEdits(text, modify(text, ['mcp', SERVER, ...path], value, { formattingOptions }));
}
