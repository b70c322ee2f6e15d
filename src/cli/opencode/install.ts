import { createHash } from 'node:crypto';
import { existsSync, realpathSync, statSync } from 'node:fs';
import { copyFile, mkdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { SUB_AGENTS } from '../../agents/sub-agents.js';
import { systemPrompt } from '../../agents/sub-agent.js';
import { UserError } from '../../support/errors.js';
import type { Language } from '../../support/language.js';
import { readTextFile } from '../../support/text-file.js';
import { configFile } from './config-file.js';
import type { ManagedFile, Repair } from './managed-file.js';
import { markdownFile } from './markdown-file.js';
import { SKILL_BODY, SKILL_FIELDS } from './skill.js';

interface InstallOptions {
  readonly project: string;
  readonly global?: boolean;
  readonly check?: boolean;
  readonly language: Language;
}

interface FileReport {
  readonly path: string;
  readonly status: 'current' | 'written' | 'missing' | Repair['status'];
  readonly problem?: string;
  readonly backup?: string;
}

/** Brings OpenCode's files up to date or, with `check`, only says how they stand. */
export async function install(options: InstallOptions): Promise<FileReport[]> {
  const states = await Promise.all(managedFiles(options).map(stateOf));
  if (options.check) return states.map(({ path, status, problem }) => ({ path, status, problem }));

  const stuck = states.find(({ status, text }) => status !== 'current' && text === undefined);
  if (stuck) throw new UserError(`Nothing was written. Mend ${stuck.path} first: ${stuck.problem}`);
  return Promise.all(states.map(write));
}

function managedFiles({ project, global, language }: InstallOptions): ManagedFile[] {
  const root = global
    ? join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'opencode')
    : resolve(project);
  if (!global && !statSync(root, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UserError(`${project} is not a folder.`);
  }
  const folder = global ? root : join(root, '.opencode');
  const configs = [folder, root].flatMap((place) =>
    ['opencode.jsonc', 'opencode.json'].map((name) => join(place, name)),
  );
  const permission = { '*': 'deny', task: 'deny', edit: 'deny' };

  return [
    configFile(configs.find(existsSync) ?? join(root, 'opencode.json'), [
      process.execPath,
      realpathSync(process.argv[1]!),
    ]),
    markdownFile(join(folder, 'skills', SKILL_FIELDS.name, 'SKILL.md'), SKILL_FIELDS, SKILL_BODY),
    ...SUB_AGENTS.map((agent) =>
      markdownFile(
        join(folder, 'agents', `${agent.name}.md`),
        { description: agent.description, mode: 'subagent', permission },
        systemPrompt(agent, language),
      ),
    ),
  ];
}

interface State extends FileReport {
  readonly text?: string;
  /** Where the present text is to be kept, named by its hash so that no earlier copy is replaced. */
  readonly keepAs?: string;
}

async function stateOf(file: ManagedFile): Promise<State> {
  const { path } = file;
  if (!existsSync(path)) return { path, status: 'missing', text: file.fresh };
  const old = await readTextFile(path);
  const repair = file.inspect(old);
  if (!repair) return { path, status: 'current' };
  const hash = createHash('sha256').update(old).digest('hex').slice(0, 8);
  return { path, ...repair, keepAs: repair.discards ? `${path}.${hash}.bak` : undefined };
}

async function write({ path, text, keepAs }: State): Promise<FileReport> {
  if (text === undefined) return { path, status: 'current' };
  await mkdir(dirname(path), { recursive: true });
  if (keepAs) await copyFile(path, keepAs);
  await writeFileAtomic(path, text);
  return { path, status: 'written', backup: keepAs };
}
