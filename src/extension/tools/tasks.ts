import type { ModelConfig } from '../../models/config.js';
import type { Language } from '../../support/language.js';
import { toolNamed } from '../../tools/all.js';
import { textOf, type ToolDatabase } from '../../tools/tool.js';
import type { Job } from '../worker/job.js';

interface Call {
  readonly name: string;
  readonly input: unknown;
  readonly folder: string;
  readonly language: Language;
  readonly serverProgram?: string;
}

interface Host {
  readonly database: () => Promise<ToolDatabase | undefined>;
  readonly model: () => Promise<ModelConfig | undefined>;
  readonly confirm: (question: string) => Promise<boolean>;
}

export async function call({ name, input, ...setup }: Call, { signal, progress, host }: Job<string, Host>) {
  return textOf(await toolNamed(name).call(input, { ...setup, ...host, signal, progress }));
}
