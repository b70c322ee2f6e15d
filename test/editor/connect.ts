import type { Editor } from './editor.js';

/** Adds a connection as a user would, and makes it the workspace's. Its name is the database's. */
export async function connect(editor: Editor, url: string) {
  const address = new URL(url);
  const { password } = address;
  address.password = '';
  await editor.command('Shardwise: Add Connection');
  await editor.answer('Where is the database?', address.href);
  await editor.answer('secret storage', password);
  await editor.pick('Test and save');
  // Not the notification: VS Code hides those that follow each other too quickly.
  await editor.page.locator('.statusbar-item', { hasText: address.pathname.slice(1) }).waitFor();
}

/** Agrees to a connection's first use. */
export function allow(editor: Editor) {
  return editor.dialog.getByRole('button', { name: 'Allow' }).click();
}
