import { createHash } from 'node:crypto';
import * as vscode from 'vscode';
import { answered, type Shell, withoutLinks } from '../shell/shell.js';
import type { Statement } from '../statements/statement.js';
import type * as tasks from './tasks.js';
import { text } from './text.js';

const STORE = 'sampleValues';
const MOST_STATEMENTS = 200;

type Values = Record<string, string>;

/** Values for each statement's placeholders. The user is asked for those not remembered, or with `again` for all. */
export async function sampleValues(
  shell: Shell,
  statements: readonly Statement[],
  again = false,
): Promise<Values[]> {
  const placeholders = await shell.tasks<typeof tasks>('optimize').placeholdersOf(statements);
  const { workspaceState } = shell.context;
  const all: Values[] = [];
  const typed = new Map<string, string>();
  for (const [position, wanted] of placeholders.entries()) {
    const statement = statements[position]!;
    const key = createHash('sha256').update(statement.text.replace(/\s+/g, ' ')).digest('base64');
    const remembered = new Map(workspaceState.get<[string, Values][]>(STORE, []));
    const values = new Map(Object.entries(remembered.get(key) ?? {}));
    for (const [count, { name, context }] of wanted.entries()) {
      // A name usually means the same thing in every statement. A position does not.
      const isPosition = /^\d+$/.test(name);
      const justGiven = isPosition ? undefined : typed.get(name);
      if (justGiven !== undefined) values.set(name, justGiven);
      if (justGiven !== undefined || (values.has(name) && !again)) continue;
      const elsewhere = isPosition
        ? undefined
        : [...remembered.values()].findLast((each) => Object.hasOwn(each, name));
      const box = vscode.window.showInputBox({
        title: text.sampleTitle(count + 1, wanted.length, statement.line),
        prompt: withoutLinks(text.samplePrompt(context)),
        value: values.get(name) ?? elsewhere?.[name],
        ignoreFocusOut: true,
      });
      const value = await answered(box);
      values.set(name, value);
      typed.set(name, value);
    }
    all.push(Object.fromEntries(values));
    if (wanted.length === 0) continue;
    remembered.delete(key);
    await workspaceState.update(STORE, [...remembered, [key, all.at(-1)]].slice(-MOST_STATEMENTS));
  }
  return all;
}
