import type { Command } from 'commander';
import colors from 'picocolors';
import { type Investigation, investigate } from '../../investigator/investigate.js';
import { outlineOf } from '../../investigator/outline.js';
import { withModel } from '../../models/open.js';
import type { Language } from '../../support/language.js';
import { addModelOptions, modelConfigFrom, type ModelOptions } from '../model-options.js';
import { localeLanguage, repeated } from '../options.js';
import { runCommand } from '../run.js';

/** With no model, this many of a term's excerpts are printed with their code. */
const PRINTED_EXCERPTS = 4;

interface Options extends ModelOptions {
  repo: string;
  sha: string;
  focus?: string[];
  json?: boolean;
}

export function define(command: Command): void {
  command
    .description("answer one question about a database's source at one commit")
    .argument('<question>')
    .requiredOption('--repo <folder>', 'a local git clone')
    .requiredOption('--sha <sha>', 'the full 40-character commit SHA')
    .option('--focus <term>', 'a thing that the answer must cover; may be repeated', repeated);
  addModelOptions(command).action((question: string, options: Options) =>
    runCommand(options, async ({ signal, progress }) => {
      const { repo, sha, focus } = options;
      const language = localeLanguage();
      const done = await withModel(modelConfigFrom(options), (model) =>
        investigate({ question, repo, sha, focus }, { model, language, signal, progress }),
      );
      return { json: { ...done.artifact, artifact_path: done.path }, text: () => describe(done, language) };
    }),
  );
}

function describe({ artifact, path }: Investigation, language: Language): string {
  const cite = (citation: string, rank: number) => {
    const excerpt = artifact.excerpts.find((each) => each.citation === citation);
    if (!artifact.evidence_only || !excerpt) return [`    ${colors.cyan(citation)}`];
    const code = rank < PRINTED_EXCERPTS ? excerpt.code.split('\n') : [];
    const heading = `    ${colors.cyan(citation)}  ${excerpt.role}${excerpt.within ? `, ${excerpt.within}` : ''}`;
    return [heading, ...code.map((line) => colors.dim(`      ${line}`))];
  };
  const sections = outlineOf(artifact, language).map(({ title, items }) =>
    [
      colors.bold(title),
      ...items.flatMap(({ statement, evidence }) => [`  ${statement}`, ...evidence.flatMap(cite)]),
    ].join('\n'),
  );
  return [artifact.code_context.context_id, ...sections, path].join('\n\n');
}
