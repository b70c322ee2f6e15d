import * as z from 'zod';
import type { Artifact } from '../../investigator/artifact.js';
import type { Section } from '../../investigator/outline.js';

export const address = z.object({ id: z.string() });
export type Address = z.infer<typeof address>;

export const intent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('openCitation'), citation: z.string() }),
  z.object({ type: z.enum(['openCalls', 'openArtifact', 'askAgain']) }),
]);
export type Intent = z.infer<typeof intent>;

export interface State {
  readonly artifact: Artifact | null;
  readonly sections: readonly Section[];
}
