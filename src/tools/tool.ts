import * as z from 'zod';
import type { ReadTool } from '../analysis/results/remote.js';
import type { ConnectionSettings } from '../database/settings.js';
import type { ModelConfig } from '../models/config.js';
import { UserError } from '../support/errors.js';
import type { Language } from '../support/language.js';

export interface ToolDatabase {
  readonly settings: ConnectionSettings;
  readonly engine?: string;
  readonly budgetSeconds?: number;
}

/** What the user set up. A database, a sandbox flag or a model comes from here, never from a call's arguments. */
export interface ToolContext {
  /** Relative paths start here. */
  readonly folder: string;
  readonly language: Language;
  /** The engine to assume when the database or the DDL does not tell. */
  readonly engine?: string;
  readonly database: () => Promise<ToolDatabase | undefined>;
  readonly model: () => Promise<ModelConfig | undefined>;
  /** Asks the user, not the calling agent. Undefined when the host cannot ask. */
  readonly confirm: (question: string) => Promise<boolean | undefined>;
  readonly readTool?: ReadTool;
  /** The path of `mysqld`, for a throw-away server. */
  readonly serverProgram?: string;
  readonly signal: AbortSignal;
  readonly progress: (message: string) => void;
}

export interface ToolAnswer {
  /** Lands in the calling agent's context, so it is short. */
  readonly text: string;
  /** The file that holds the whole answer. */
  readonly artifact?: string;
  /** Fields for programs. */
  readonly data?: object;
}

export interface Tool {
  readonly name: string;
  readonly title: string;
  readonly description: string;
  readonly input: z.ZodObject;
  /** It uses no database server and no model, so a host need not ask before it runs. */
  readonly local: boolean;
  readonly call: (input: unknown, context: ToolContext) => Promise<ToolAnswer>;
}

interface Definition<Shape extends z.ZodRawShape> extends Omit<Tool, 'input' | 'call'> {
  readonly input: Shape;
  readonly run: (input: z.infer<z.ZodObject<Shape>>, context: ToolContext) => Promise<ToolAnswer>;
}

/** An unknown argument is refused, so that a caller never believes that it chose a database or a sandbox. */
export function defineTool<Shape extends z.ZodRawShape>({ run, ...about }: Definition<Shape>): Tool {
  const input = z.strictObject(about.input);
  return {
    ...about,
    input,
    async call(given, context) {
      const { data, error } = input.safeParse(given);
      if (error)
        throw new UserError(
          `${z.prettifyError(error)}\nIts arguments: ${Object.keys(input.shape).join(', ')}.`,
        );
      return run(data, context);
    },
  };
}

export function inputSchemaOf({ input }: Tool) {
  const { properties = {}, required } = z.toJSONSchema(input, {
    io: 'input',
    // The bound of a safe integer tells an agent nothing, and costs it tokens.
    override: ({ jsonSchema }) => jsonSchema.maximum === Number.MAX_SAFE_INTEGER && delete jsonSchema.maximum,
  });
  return { type: 'object' as const, properties, required, additionalProperties: false };
}

export function textOf({ text, artifact }: ToolAnswer): string {
  return artifact ? `${text}\nFull answer: ${artifact}` : text;
}
