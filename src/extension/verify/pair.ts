import * as vscode from 'vscode';
import { UserError } from '../../support/errors.js';
import { targetOf } from '../optimize/target.js';
import { localize } from '../shell/language.js';
import { answered, type Shell } from '../shell/shell.js';
import { isTooLarge, LARGEST_DOCUMENT } from '../statements/documents.js';
import type * as statements from '../statements/tasks.js';
import type { Address } from './protocol.js';

const text = localize({
  compareWith: {
    en: (line: number) => `Compare the statement on line ${line} with…`,
    zh: (line: number) => `将第 ${line} 行的语句与以下语句比较…`,
  },
  clipboard: { en: 'on the clipboard', zh: '剪贴板' },
  line: { en: (line: number) => `line ${line}`, zh: (line: number) => `第 ${line} 行` },
  needsTwo: {
    en: 'Select two statements: the original, then your rewrite. Or copy the rewrite, and put the cursor in the original.',
    zh: '请选中两条语句：原语句在前，改写在后。也可以先复制改写，再把光标放在原语句中。',
  },
});

const MOST_OFFERED = 50;

/** Two selected statements, or the one at the cursor and another that the user picks. */
export async function choosePair(shell: Shell, uri: unknown): Promise<Address> {
  const { document, statements: chosen } = await targetOf(shell, uri);
  const [original, second, third] = chosen;
  if (!original || third) throw new UserError(text.needsTwo);
  const pairWith = (rewrite: string) => ({ uri: document.uri.toString(), original, rewrite, start: true });
  if (second) return pairWith(second.text);

  const { choose } = shell.tasks<typeof statements>('statements');
  // The next statement is the likeliest, then the one before, and so on outwards.
  const distance = ({ line }: { line: number }) => Math.abs(line - original.line - 0.5);
  const neighbours = (isTooLarge(document) ? [] : await choose({ text: document.getText() }))
    .sort((a, b) => distance(a) - distance(b))
    .slice(0, MOST_OFFERED)
    .map(({ text: sql, line }) => ({ sql, description: text.line(line) }));
  const clipboard = await vscode.env.clipboard.readText();
  const looksLikeSql = clipboard.length < LARGEST_DOCUMENT && /\b(?:SELECT|UPDATE|DELETE)\s/i.test(clipboard);
  const copied = (looksLikeSql ? await choose({ text: clipboard }) : [])
    .slice(0, 1)
    .map(({ text: sql }) => ({ sql, description: text.clipboard }));

  const items = [...copied, ...neighbours]
    .filter(({ sql }) => sql !== original.text)
    .map(({ sql, description }) => ({
      sql,
      label: description,
      detail: sql.slice(0, 300).replace(/\s+/g, ' '),
    }));
  if (items.length === 0) throw new UserError(text.needsTwo);
  const options = { placeHolder: text.compareWith(original.line), matchOnDetail: true };
  return pairWith((await answered(vscode.window.showQuickPick(items, options))).sql);
}
