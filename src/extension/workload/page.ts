import * as vscode from 'vscode';
import { migrationScript } from '../../optimizer/migration.js';
import { messageOf } from '../../support/errors.js';
import { currentLanguage, localize } from '../shell/language.js';
import type { PageDefinition } from '../shell/page.js';
import { showNew } from '../statements/documents.js';
import { address, type Address, intent, type Intent, type State } from './protocol.js';
import { requestToAdvise, requestToRank } from './request.js';
import type * as tasks from './tasks.js';

const text = localize({
  title: { en: 'Workload', zh: '负载' },
  reading: { en: 'Reading the workload', zh: '正在读取负载' },
  starting: { en: 'Starting', zh: '正在启动' },
});

export const page: PageDefinition<Address, State, Intent> = {
  title: () => text.title,
  address,
  intent,
  initial: { report: null, groupCount: 0, working: null, error: null },
  start(view, { log }, shell) {
    const worker = shell.tasks<typeof tasks>('workload');
    let cancel: AbortController | undefined;

    async function run(working: string, work: (signal: AbortSignal) => Promise<Partial<State>>) {
      cancel = new AbortController();
      const signal = AbortSignal.any([cancel.signal, view.signal]);
      view.update({ working, error: null });
      try {
        view.update({ ...(await work(signal)), working: null });
      } catch (error) {
        // A failed clean-up must be shown even when it follows a cancel.
        const cancelled = error instanceof vscode.CancellationError || error === signal.reason;
        view.update({ working: null, error: cancelled ? null : messageOf(error) });
        if (!cancelled && view.signal.aborted) shell.showError(error);
      }
    }

    const read = () =>
      run(text.reading, async (signal) => worker.rank(await requestToRank(shell, log), { signal }));
    const onProgress = (working: string) => view.update({ working });
    const advise = (twin: boolean) =>
      run(text.starting, async (signal) =>
        worker.advise(await requestToAdvise(shell, log, twin), { signal, onProgress }),
      );
    const showSql = (sql: string) => showNew('sql', sql, vscode.ViewColumn.Beside);

    void read();
    return (asked) => {
      const { report, working } = view.state;
      const group = 'rank' in asked ? report?.groups[asked.rank - 1] : undefined;
      switch (asked.type) {
        case 'read':
          return working === null && read();
        case 'advise':
        case 'twin':
          return working === null && advise(asked.type === 'twin');
        case 'cancel':
          return cancel?.abort();
        case 'migration':
          return report && showSql(migrationScript(report.indexes, currentLanguage()));
        case 'openSql':
          return group && showSql(`${group.sample_sql};\n`);
        case 'openCase':
          return (
            group?.alone?.case_id && vscode.commands.executeCommand('shardwise.openCase', group.alone.case_id)
          );
      }
    };
  },
};
