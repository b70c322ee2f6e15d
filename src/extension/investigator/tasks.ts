import { openCommit, readFileAt, resolveCommit } from '../../investigator/git.js';
import { investigate, type Question } from '../../investigator/investigate.js';
import type { ModelConfig } from '../../models/config.js';
import { withModel } from '../../models/open.js';
import { messageOf } from '../../support/errors.js';
import type { Language } from '../../support/language.js';
import type { Job } from '../worker/job.js';

export { listInvestigations, readInvestigation } from '../../investigator/store.js';

interface Clone {
  readonly repo: string;
  readonly sha: string;
}

export async function ask(
  { asked, config, language }: { asked: Question; config?: ModelConfig; language: Language },
  { signal, progress }: Job<string>,
): Promise<string> {
  return (await withModel(config, (model) => investigate(asked, { model, language, signal, progress }))).id;
}

export function head(repo: string): Promise<string | undefined> {
  return resolveCommit(repo, 'HEAD');
}

/** Why the clone cannot be read at this SHA, if it cannot. */
export function problemWith({ repo, sha }: Clone): Promise<string | undefined> {
  return openCommit(repo, sha).then(() => undefined, messageOf);
}

export async function readSource({ repo, sha, path }: Clone & { path: string }): Promise<string> {
  return readFileAt(await openCommit(repo, sha), path);
}
