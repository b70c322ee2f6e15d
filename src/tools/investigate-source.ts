import { resolve } from 'node:path';
import * as z from 'zod';
import type { Artifact } from '../investigator/artifact.js';
import { investigate } from '../investigator/investigate.js';
import { withModel } from '../models/open.js';
import { clipped, firstOf, lines } from './answers.js';
import { defineTool } from './tool.js';

const CITATIONS_PER_TERM = 10;
/** With no model the caller does the reading, so the best excerpts come with their code. */
const CODE_CHARACTERS = 5000;

export const investigateSource = defineTool({
  name: 'investigate_source',
  title: 'Investigate database source',
  description:
    "Answer one bounded question about a database's source code at one commit of a local git clone, with checked path:line evidence. Name settings, functions or messages as the source spells them.",
  local: false,
  input: {
    question: z.string(),
    repo: z.string().describe('The folder of the clone.'),
    sha: z.string().describe('The full 40-character commit SHA.'),
    focus: z.array(z.string()).optional().describe('Terms that the answer must cover.'),
  },
  async run(asked, { folder, model, language, signal, progress }) {
    const { artifact, path } = await withModel(await model(), (opened) =>
      investigate(
        { ...asked, repo: resolve(folder, asked.repo) },
        { model: opened, language, signal, progress },
      ),
    );
    const { commit_sha, evidence_only, direct_answers, confidence } = artifact;
    const answers = direct_answers.map(
      ({ term, answer, evidence }) =>
        `${term}: ${answer} (${firstOf(evidence, CITATIONS_PER_TERM).join(', ')})`,
    );
    return {
      text: lines(
        ...answers,
        evidence_only ? bestCode(artifact) : `Confidence: ${confidence}.`,
        ...artifact.limits,
      ),
      artifact: path,
      data: { commit_sha, evidence_only },
    };
  },
});

function bestCode({ excerpts }: Artifact): string {
  const blocks = excerpts.map(({ citation, role, code }) => `--- ${citation} (${role})\n${code}`);
  return clipped(blocks.join('\n'), CODE_CHARACTERS);
}
