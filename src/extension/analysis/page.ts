import * as vscode from 'vscode';
import { messageOf } from '../../support/errors.js';
import type { PageDefinition } from '../shell/page.js';
import { address, type Address, intent, type Intent, type State } from './protocol.js';
import type * as tasks from './tasks.js';
import { text } from './text.js';
import { libraryChanged } from './view.js';

export const page: PageDefinition<Address, State, Intent> = {
  title: () => text.title,
  address,
  intent,
  initial: { result: null, analysis: null, page: null, error: null },
  async start(view, at, shell) {
    const { describe, rows } = shell.tasks<typeof tasks>('analysis');
    const { resultRef } = at;
    const showRow = async (first: number, cited: boolean) =>
      view.update({ page: { first, cited, rows: await rows({ resultRef, first }) } });
    // What is shown may be resumed or deleted meanwhile, and deleted rows must not stay on screen.
    const load = () =>
      describe(at).then(
        (described) => view.update(described),
        (error) => view.update({ ...page.initial, error: messageOf(error) }),
      );
    const watching = libraryChanged.event(load);
    view.signal.addEventListener('abort', () => void watching.dispose());

    await load();
    if (view.state.result) await showRow(1, false);
    return (asked) => {
      switch (asked.type) {
        case 'showRow':
          return showRow(asked.row, asked.cited);
        case 'openCall':
          return vscode.commands.executeCommand('shardwise.openSessionLogs', { id: asked.id });
        case 'ask':
          return vscode.commands.executeCommand('shardwise.analyzeResult', { resultRef });
        case 'resume':
          return vscode.commands.executeCommand('shardwise.analyzeResult', at);
      }
    };
  },
};
