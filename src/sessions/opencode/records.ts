import * as z from 'zod';
import type { SessionInfo } from '../model.js';

/** Told the id of each record that cannot be read. */
export type Skip = (id: string) => void;

/** A message or part as stored: its JSON, parsed but not yet checked. */
export interface StoredRecord {
  readonly id: string;
  readonly updated: number;
  readonly data: unknown;
}

/** Undefined for text that is not JSON, which every schema then refuses. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function checked<T>(record: StoredRecord, schema: z.ZodType<T>, skip: Skip): T | undefined {
  const { data } = schema.safeParse(record.data);
  if (data === undefined) skip(record.id);
  return data;
}

export function allChecked<T>(records: readonly StoredRecord[], schema: z.ZodType<T>, skip: Skip): T[] {
  return records.map((record) => checked(record, schema, skip)).filter((data) => data !== undefined);
}

/** A session as JSON stores and exports write it. */
export const sessionRecordSchema = z
  .object({
    id: z.string(),
    parentID: z.string().nullish(),
    agent: z.string().nullish(),
    title: z.string().nullish(),
    version: z.string().optional(),
    directory: z.string().optional(),
    location: z.object({ directory: z.string().optional() }).optional(),
    time: z.object({ created: z.number(), updated: z.number().optional() }),
  })
  .transform((record): SessionInfo => ({
    id: record.id,
    parent_id: record.parentID ?? null,
    agent: record.agent ?? null,
    title: record.title ?? '',
    source: record.location ? 'opencode-2' : 'opencode-1',
    version: record.version ?? '',
    directory: record.directory ?? record.location?.directory ?? '',
    created: record.time.created,
    updated: record.time.updated ?? record.time.created,
  }));
