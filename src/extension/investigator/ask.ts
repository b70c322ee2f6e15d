import { basename } from 'node:path';
import * as vscode from 'vscode';
import { UserError } from '../../support/errors.js';
import { currentModel } from '../models/current.js';
import { currentLanguage } from '../shell/language.js';
import { answered, type Shell, withoutLinks } from '../shell/shell.js';
import type * as tasks from './tasks.js';
import { text } from './text.js';

/** What another feature may start a question from. The user sees the question before it is asked. */
export interface Subject {
  readonly question?: string;
  readonly operator?: string;
  readonly error?: string;
}

interface Clone {
  readonly repo: string;
  readonly sha?: string;
}

/** The clones that were asked about, the latest first, each with its last commit. */
const CLONES = 'sourceClones';
const LONGEST_MESSAGE = 300;

const tasksOf = (shell: Shell) => shell.tasks<typeof tasks>('investigator');

/** Asks for a clone, a commit and a question, and gives the id of the answer. */
export async function askSource(shell: Shell, subject: Subject = {}): Promise<string> {
  const { globalState } = shell.context;
  const known = globalState.get<Clone[]>(CLONES, []);
  const { repo, sha: last } = await chooseClone(known);
  const sha = await askCommit(shell, repo, last);
  await globalState.update(CLONES, [{ repo, sha }, ...known.filter((clone) => clone.repo !== repo)]);

  const question = await answered(
    vscode.window.showInputBox({
      title: text.title,
      prompt: text.question,
      placeHolder: text.example,
      value: questionAbout(subject),
      ignoreFocusOut: true,
    }),
  );
  const input = {
    asked: { question, repo, sha },
    config: await currentModel(shell),
    language: currentLanguage(),
  };
  return shell.withProgress(text.investigating, (signal, onProgress) =>
    tasksOf(shell).ask(input, { signal, onProgress }),
  );
}

function questionAbout({ question, operator, error }: Subject): string | undefined {
  if (operator) return text.aboutOperator(operator);
  return error ? text.aboutError(error.replace(/\s+/g, ' ').trim().slice(0, LONGEST_MESSAGE)) : question;
}

async function chooseClone(known: readonly Clone[]): Promise<Clone> {
  const open = (vscode.workspace.workspaceFolders ?? [])
    .map(({ uri }) => ({ repo: uri.fsPath }))
    .filter(({ repo }) => !known.some((clone) => clone.repo === repo));
  const items = [
    ...[...known, ...open].map((clone) => ({ label: basename(clone.repo), description: clone.repo, clone })),
    { label: text.browse, clone: undefined },
  ];
  const { clone } = await answered(vscode.window.showQuickPick(items, { title: text.clone }));
  if (clone) return clone;
  const options = { title: text.clone, canSelectFiles: false, canSelectFolders: true };
  const [folder] = await answered(vscode.window.showOpenDialog(options));
  return { repo: folder!.fsPath };
}

async function askCommit(shell: Shell, repo: string, last: string | undefined): Promise<string> {
  const { head, problemWith } = tasksOf(shell);
  const typed = vscode.window.showInputBox({
    title: text.title,
    prompt: text.commit,
    value: last ?? (await head(repo)),
    ignoreFocusOut: true,
    validateInput: async (sha) => withoutLinks((await problemWith({ repo, sha })) ?? ''),
  });
  return answered(typed);
}

export async function chooseInvestigation(shell: Shell): Promise<string> {
  const earlier = await tasksOf(shell).listInvestigations(undefined);
  if (earlier.length === 0) throw new UserError(text.noneYet);
  const items = earlier.map(({ id, question, context }) => ({ id, label: question, detail: context }));
  return (await answered(vscode.window.showQuickPick(items, { title: text.earlier, matchOnDetail: true })))
    .id;
}
