import * as vscode from 'vscode';
import { connectionSettingsSchema } from '../../database/settings.js';
import { UserError } from '../../support/errors.js';
import { passwordOf, settingsOf } from '../connections/access.js';
import { savedConnections } from '../connections/saved.js';
import { localize } from '../shell/language.js';
import { answered, type Shell } from '../shell/shell.js';
import type * as tasks from './tasks.js';

const text = localize({
  nothing: { en: 'Nothing is left to clean up.', zh: '没有需要清理的内容。' },
  question: {
    en: (name: string) => `Run these statements on "${name}"?`,
    zh: (name: string) => `在“${name}”上执行这些语句？`,
  },
  cleanUp: { en: 'Clean Up', zh: '清理' },
  cleaning: { en: (name: string) => `Cleaning up ${name}`, zh: (name: string) => `正在清理 ${name}` },
  cleaned: { en: 'Cleaned up. Nothing is left.', zh: '清理完成，没有遗留内容。' },
  unreachable: {
    en: 'No saved connection leads to this database. Add one, and run this command again.',
    zh: '没有指向该数据库的已保存连接。请先添加连接，再运行此命令。',
  },
});

/** Shows what interrupted sandbox runs may have left, and removes it once the user agrees. */
export async function cleanUp(shell: Shell): Promise<void> {
  shell.requireTrust();
  const work = shell.tasks<typeof tasks>('cleanup');

  const usable = savedConnections().filter((saved) => connectionSettingsSchema.safeParse(saved).success);
  const left = await work.leftovers(usable.map(settingsOf));
  const describe = (position: number | undefined) =>
    left.flatMap(({ reachedBy, description }) => (reachedBy === position ? description : [])).join('\n\n');

  for (const [position, saved] of usable.entries()) {
    const detail = describe(position);
    if (!detail) continue;
    await answered(
      vscode.window.showWarningMessage(text.question(saved.name), { modal: true, detail }, text.cleanUp),
    );
    const settings = { ...settingsOf(saved), password: await passwordOf(shell, saved) };
    const failures = await shell.withProgress(text.cleaning(saved.name), (signal, onProgress) =>
      work.remove(settings, { signal, onProgress }),
    );
    if (failures.length > 0) throw new UserError(failures.join('\n'));
  }
  const detail = describe(undefined);
  if (detail) await vscode.window.showWarningMessage(text.unreachable, { modal: true, detail });
  else void vscode.window.showInformationMessage(left.length > 0 ? text.cleaned : text.nothing);
}
