import * as z from 'zod';
import { ModelError, type Model, type ModelReply, type ModelRequest } from './model.js';

const LONGEST_PROBLEM = 400;
/** Leave this much room in a budget, so that the repair call fits it too. */
export const REPAIR_TOKENS = 200;

interface Asked<T> {
  readonly value: T;
  /** One reply, or two after a repair. */
  readonly replies: readonly ModelReply[];
}

/**
 * Calls the model for one JSON object that fits `schema`. A reply that does not gets one repair:
 * the same prompt again, with the problem. Put checks of meaning in the schema, and they are repaired too.
 */
export async function askJson<T>(
  model: Model,
  request: ModelRequest,
  schema: z.ZodType<T>,
): Promise<Asked<T>> {
  const first = await model.call({ ...request, json: true });
  const read = readJsonReply(first.text, schema);
  if ('value' in read) return { value: read.value, replies: [first] };

  const note = `Your last reply was refused:\n${read.problem}\nReply again with one valid JSON object only.`;
  const second = await model.call({ ...request, json: true, prompt: `${request.prompt}\n\n${note}` });
  const repaired = readJsonReply(second.text, schema);
  if ('value' in repaired) return { value: repaired.value, replies: [first, second] };
  throw new ModelError('invalid_reply', `${model.name}: The reply was refused twice: ${repaired.problem}`);
}

/** The last object in the text that fits: fences and prose may surround it, and drafts may precede it. */
export function readJsonReply<T>(text: string, schema: z.ZodType<T>): { value: T } | { problem: string } {
  let problem: string | undefined;
  for (const source of objectsIn(text).reverse()) {
    try {
      return { value: schema.parse(JSON.parse(source)) };
    } catch (error) {
      if (error instanceof z.ZodError) problem ??= z.prettifyError(error);
      else if (error instanceof SyntaxError) problem ??= `It is not valid JSON: ${error.message}`;
      else throw error;
    }
  }
  return { problem: (problem ?? 'It holds no complete JSON object.').slice(0, LONGEST_PROBLEM) };
}

/** The outermost brace pairs that open like a JSON object, with raw line ends in strings escaped. */
function objectsIn(text: string): string[] {
  const objects: string[] = [];
  const opening = /\{\s*["}]/g;
  const token = /"[^"\\]*(?:\\.[^"\\]*)*"|[^"]/gsy;
  for (let start = opening.exec(text); start; start = opening.exec(text)) {
    let source = '';
    let depth = 0;
    token.lastIndex = start.index;
    do {
      const piece = token.exec(text)?.[0];
      if (piece === undefined) return objects;
      if (piece === '{') depth++;
      if (piece === '}') depth--;
      source +=
        piece.length > 1 ? piece.replace(/[\t\r\n]/g, (raw) => JSON.stringify(raw).slice(1, -1)) : piece;
    } while (depth > 0);
    objects.push(source);
    opening.lastIndex = token.lastIndex;
  }
  return objects;
}
