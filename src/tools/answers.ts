import { createHash } from 'node:crypto';
import { readdir, rm, stat } from 'node:fs/promises';
import { homePath } from '../support/home.js';
import { writeStored } from '../support/stored-json.js';

const FOLDER = 'tool-answers';
const KEPT_MS = 7 * 24 * 3_600_000;

/** Joins the lines that are present. */
export function lines(...all: (string | false | undefined)[]): string {
  return all.filter(Boolean).join('\n');
}

/** The first items, and how many were left out. */
export function firstOf(items: readonly string[], most: number): string[] {
  return items.length > most ? [...items.slice(0, most), `… and ${items.length - most} more`] : [...items];
}

export function clipped(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most).replace(/\p{Surrogate}$/u, '')}…` : text;
}

/** Stores an answer that has no folder of its own. It is named by its content, so asking again adds no file. */
export async function saveAnswer(tool: string, answer: object): Promise<string> {
  const digest = createHash('sha256').update(JSON.stringify(answer)).digest('hex').slice(0, 16);
  const path = homePath(FOLDER, `${tool}-${digest}.json`);
  await writeStored(path, answer);
  await removeOldAnswers();
  return path;
}

async function removeOldAnswers(): Promise<void> {
  for (const name of await readdir(homePath(FOLDER))) {
    const path = homePath(FOLDER, name);
    // Another process may have just removed it.
    const file = await stat(path).catch(() => undefined);
    if (file && Date.now() - file.mtimeMs > KEPT_MS) await rm(path, { force: true });
  }
}
