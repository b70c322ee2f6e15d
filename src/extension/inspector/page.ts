import { isDeepStrictEqual } from 'node:util';
import { throttle } from 'es-toolkit';
import * as vscode from 'vscode';
import { advisedIndexes } from '../../optimizer/migration.js';
import { headlineOf } from '../../optimizer/wording.js';
import type * as history from '../history/tasks.js';
import type { Case } from '../optimize/case.js';
import { Run } from '../optimize/run.js';
import { runWithId } from '../optimize/start.js';
import { currentLanguage } from '../shell/language.js';
import type { PageDefinition } from '../shell/page.js';
import { act } from './actions.js';
import { appliableSql } from './offers.js';
import { type About, address, type Address, intent, type Intent, type Row, type State } from './protocol.js';

const TITLE_CHARACTERS = 120;
/** Drawing a long list at each change would take more time than the run. */
const LIST_EVERY_MS = 300;

export const page: PageDefinition<Address, State, Intent> = {
  title: () => 'Shardwise',
  address,
  intent,
  initial: {
    rows: [],
    selected: 0,
    about: null,
    report: null,
    steps: [],
    graph: null,
    trusted: true,
    gone: false,
  },

  async start(view, at, shell) {
    const stored = shell.tasks<typeof history>('history');
    const run = runWithId(at.run) ?? new Run(await stored.read(at.cases));
    // The page may have closed meanwhile, and would then never let go of its listeners.
    view.signal.throwIfAborted();
    let selected = Math.max(
      0,
      run.cases.findIndex(({ id }) => id !== undefined && id === at.selected),
    );
    let shown: Case | undefined;

    const rows = run.cases.map(rowOf);
    const showRows = throttle(
      () => {
        view.update({ rows: [...rows] });
        remember();
      },
      LIST_EVERY_MS,
      { signal: view.signal },
    );

    /** Only the case that changed is read again: a file's run has hundreds, and each changes dozens of times. */
    function showChanged(position: number): void {
      const row = rowOf(run.cases[position]!);
      if (!isDeepStrictEqual(row, rows[position])) {
        rows[position] = row;
        showRows();
      }
      if (position === selected) show();
    }

    function remember(): void {
      view.remember({ run: run.id, cases: run.cases.flatMap(({ id }) => id ?? []), selected: shown?.id });
    }

    function show(): void {
      const [before, now] = [shown, run.cases[selected]];
      shown = now;
      const about = now ? aboutOf(now) : null;
      view.update({
        ...(selected !== view.state.selected && { selected, graph: null }),
        ...(!isDeepStrictEqual(about, view.state.about) && { about }),
        ...(now?.steps !== before?.steps && { steps: now?.steps ?? [] }),
        ...(now?.report !== before?.report && { report: now?.report ?? null }),
      });
      if (now?.report === before?.report) return;
      remember();
      if (now?.id && now.report?.tokens.api_calls) {
        stored
          .tokenGraph(now.id)
          .then((graph) => shown?.id === now.id && view.update({ graph }), shell.showError);
      }
    }

    const listening = vscode.Disposable.from(
      run.onChanged(showChanged),
      vscode.workspace.onDidGrantWorkspaceTrust(() => view.update({ trusted: true })),
    );
    view.signal.addEventListener('abort', () => void listening.dispose());
    view.update({
      rows: [...rows],
      trusted: vscode.workspace.isTrusted,
      gone: run.cases.length === 0,
    });
    show();

    return (asked) => {
      if (asked.type !== 'select') return shown && act(shell, run, shown, asked);
      if (run.cases[asked.position]) selected = asked.position;
      return show();
    };
  },
};

function rowOf({ sql, line, status, report, origin }: Case): Row {
  return {
    line,
    status,
    title: origin?.statement.branches?.join(', ') || sql.slice(0, TITLE_CHARACTERS).replace(/\s+/g, ' '),
    verdict: report?.verdict,
    headline: report?.final ? headlineOf(report, currentLanguage()) : undefined,
    appliable: Boolean(origin?.statement.whole && appliableSql(report)),
    indexed: Boolean(report?.final && advisedIndexes([report]).length > 0),
  };
}

function aboutOf({ sql, line, status, id, error, notes, connected, origin }: Case): About {
  const file = origin && vscode.Uri.parse(origin.uri).path.split('/').at(-1);
  return {
    sql,
    line,
    status,
    id,
    error,
    notes,
    connected,
    file,
    whole: origin?.statement.whole ?? false,
    branches: origin?.statement.branches,
  };
}
