import * as z from 'zod';
import { verificationJson, verify } from '../gate/counterexample/verify.js';
import { clipped, firstOf, lines, saveAnswer } from './answers.js';
import { readSchemaInput, schemaInput } from './sql-input.js';
import { defineTool } from './tool.js';

const LONGEST_WITNESS = 2000;
const LONGEST_RESULT = 600;

export const verifySql = defineTool({
  name: 'verify_sql',
  title: 'Verify a rewrite',
  description:
    'Look for a tiny generated database on which two MySQL statements give different results. Finding none is a test, not a proof.',
  local: false,
  input: {
    a: z.string().describe('The original statement, after any CREATE TABLE statements that it needs.'),
    b: z.string().describe('The rewrite.'),
    schema: schemaInput,
  },
  async run({ a: original, b: candidate, schema }, context) {
    const { database, serverProgram, signal, progress } = context;
    const schemas = (await readSchemaInput(schema, context)).map(({ text }) => text);
    const { settings: connection, budgetSeconds } = (await database()) ?? {};
    const answer = verificationJson(
      await verify({
        original,
        candidate,
        schemas,
        connection,
        budgetSeconds,
        serverProgram,
        signal,
        progress,
      }),
    );
    const { result, trials, reason, witness, parameters, a, b, warnings } = answer;
    return {
      text: lines(
        `${result}, after ${trials} generated databases.`,
        reason ?? undefined,
        witness !== null && (witness ? clipped(witness, LONGEST_WITNESS) : 'They differ on empty tables.'),
        ...Object.entries({ parameters, a, b }).map(
          ([name, value]) => value && `${name}: ${clipped(JSON.stringify(value), LONGEST_RESULT)}`,
        ),
        ...firstOf(warnings, 3),
      ),
      artifact: await saveAnswer('verify', answer),
      data: { result, trials },
    };
  },
});
