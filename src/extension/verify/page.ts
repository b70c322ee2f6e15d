import * as vscode from 'vscode';
import { witnessScript } from '../../optimizer/wording.js';
import { messageOf } from '../../support/errors.js';
import { currentAccess } from '../connections/access.js';
import { documentOf } from '../optimize/apply.js';
import { startRun } from '../optimize/start.js';
import { schemaFor } from '../schema/files.js';
import { localize } from '../shell/language.js';
import type { PageDefinition } from '../shell/page.js';
import { serverProgram } from '../shell/settings.js';
import { address, type Address, intent, type Intent, type State } from './protocol.js';
import type * as tasks from './tasks.js';

const text = localize({ title: { en: 'Equivalence', zh: '等价性验证' } });

export const page: PageDefinition<Address, State, Intent> = {
  title: () => text.title,
  address,
  intent,
  initial: { pair: null, running: false, outcome: null, error: null },

  start(view, at, shell) {
    const { original, rewrite } = at;
    let cancel = new AbortController();

    async function verify(): Promise<void> {
      cancel = new AbortController();
      const signal = AbortSignal.any([view.signal, cancel.signal]);
      view.update({ running: true, outcome: null, error: null });
      try {
        shell.requireTrust();
        const access = await currentAccess(shell);
        const schemas = access
          ? []
          : (await schemaFor(shell, await documentOf(at), `${original.text}\n${rewrite}`)).sources;
        const input = {
          original,
          candidate: rewrite,
          schemas: schemas.map(({ text }) => text),
          connection: access?.settings,
          budgetSeconds: access?.budgetSeconds,
          serverProgram: serverProgram(),
        };
        view.update({
          running: false,
          outcome: await shell.tasks<typeof tasks>('verify').compare(input, { signal }),
        });
      } catch (error) {
        const cancelled = signal.aborted || error instanceof vscode.CancellationError;
        view.update({ running: false, error: cancelled ? null : messageOf(error) });
      }
    }

    view.update({ pair: [original.text, rewrite] });
    view.remember({ ...at, start: false });
    if (at.start) void verify();

    return async ({ type }) => {
      switch (type) {
        case 'again':
          return view.state.running || verify();
        case 'cancel':
          return cancel.abort();
        case 'copyWitness':
          return vscode.env.clipboard.writeText(witnessScript(view.state.outcome?.counterexample));
        case 'time':
          return startRun(shell, {
            document: await documentOf(at),
            statements: [original],
            proposals: [rewrite],
          });
      }
    };
  },
};
