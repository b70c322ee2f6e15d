import * as vscode from 'vscode';
import { parseCitation } from '../../investigator/citation.js';
import { outlineOf } from '../../investigator/outline.js';
import { artifactPath } from '../../investigator/store.js';
import { currentLanguage } from '../shell/language.js';
import type { PageDefinition } from '../shell/page.js';
import { address, type Address, intent, type Intent, type State } from './protocol.js';
import { openCitation } from './source.js';
import type * as tasks from './tasks.js';
import { text } from './text.js';

export const page: PageDefinition<Address, State, Intent> = {
  title: () => text.title,
  address,
  intent,
  initial: { artifact: null, sections: [] },
  async start(view, { id }, shell) {
    const artifact = await shell.tasks<typeof tasks>('investigator').readInvestigation(id);
    view.update({ artifact, sections: outlineOf(artifact, currentLanguage()) });
    return (asked) => {
      switch (asked.type) {
        case 'openCitation': {
          const cited = parseCitation(asked.citation);
          return cited && openCitation(artifact, cited);
        }
        case 'openCalls':
          return vscode.commands.executeCommand('shardwise.openSessionLogs', { id: artifact.call_ids[0] });
        case 'openArtifact':
          return vscode.window.showTextDocument(vscode.Uri.file(artifactPath(id)));
        case 'askAgain':
          return vscode.commands.executeCommand('shardwise.investigate', { question: artifact.question });
      }
    };
  },
};
