import * as z from 'zod';

/** A statement that the user chose in a document. */
export const statementSchema = z.object({
  text: z.string(),
  start: z.number(),
  line: z.number(),
  database: z.string().optional(),
  sqlMode: z.string().optional(),
  timeZone: z.string().optional(),
  variables: z.record(z.string(), z.string()).optional(),
  /** False for part of a statement, and for one that a mapper builds from tags: a rewrite cannot take its place. */
  whole: z.boolean(),
  /** In a mapper, the `test` of each branch that this form takes. */
  branches: z.array(z.string()).optional(),
});
export type Statement = z.infer<typeof statementSchema>;
