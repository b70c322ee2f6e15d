import { join } from 'node:path';
import { UserError } from '../support/errors.js';
import { namesIn } from '../support/folders.js';
import { homePath } from '../support/home.js';
import { readStored } from '../support/stored-json.js';
import { artifact, type Artifact } from './artifact.js';

const ID = /^\d+-[0-9a-f]{8}$/;

export function newInvestigationId(): string {
  return `${Date.now()}-${crypto.randomUUID().slice(0, 8)}`;
}

export function investigationFolder(id: string): string {
  return homePath('investigations', id);
}

export function artifactPath(id: string): string {
  return join(investigationFolder(id), 'code-investigator.json');
}

export async function readInvestigation(id: string): Promise<Artifact> {
  const found = ID.test(id) && (await readStored(artifactPath(id), artifact));
  if (found) return found;
  throw new UserError(`There is no investigation ${JSON.stringify(id)}.`);
}

/** Newest first. One that was refused or is damaged is left out. */
export async function listInvestigations() {
  const listed: { id: string; question: string; context: string }[] = [];
  for (const id of (await namesIn(homePath('investigations'))).sort().reverse()) {
    const found = await readInvestigation(id).catch(() => undefined);
    if (found) listed.push({ id, question: found.question, context: found.code_context.context_id });
  }
  return listed;
}
