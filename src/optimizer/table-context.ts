import * as z from 'zod';
import { distributedContextSchema } from '../catalog/shard-evidence.js';
import { definitionSchema } from '../database/definitions.js';
import { tableStatisticsSchema } from '../database/statistics.js';

/** `table_ctx.json`: all that is known about a statement's tables. It holds no row value. */
export const tableContextSchema = z.object({
  tables: z.array(
    definitionSchema.extend({
      kind: definitionSchema.shape.kind.default('table'),
      indexes: z.array(z.object({ name: z.string(), columns: z.array(z.string()) })).default([]),
      rows: z.number().optional(),
      data_bytes: z.number().optional(),
      index_bytes: z.number().optional(),
      column_selectivity: tableStatisticsSchema.shape.columns.default({}),
    }),
  ),
  distributed_context: distributedContextSchema.optional(),
  /** The server's version. Without it, a current release is assumed. */
  version: z.string().optional(),
  warnings: z.array(z.string()).default([]),
});
export type TableContext = z.infer<typeof tableContextSchema>;
