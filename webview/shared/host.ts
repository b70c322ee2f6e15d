import { isEqual } from 'es-toolkit';
import type { FromPage, SavedPage, ToPage } from '../../src/extension/shell/page-messages.js';
import '@vscode/codicons/dist/codicon.css';
import './theme.css';

declare function acquireVsCodeApi(): {
  postMessage(message: FromPage<unknown>): void;
  getState(): SavedPage | undefined;
  setState(state: SavedPage): void;
};

const vscode = acquireVsCodeApi();
const save = (change: SavedPage) => vscode.setState({ ...vscode.getState(), ...change });

/** The element that a page fills. */
export const root = document.getElementById('root') as HTMLElement;

/**
 * Calls `render` with the host's state, now and on every change, and gives the function that sends intents.
 * A field that did not change keeps its identity.
 */
export function connect<State extends object, Intent>(
  render: (state: State, changed: ReadonlySet<keyof State>) => void,
): (intent: Intent) => void {
  let state: State | undefined;
  window.addEventListener('message', ({ data, origin }: MessageEvent<ToPage<State>>) => {
    if (origin !== window.origin || !(data.whole || state)) return;
    if (!isEqual(data.address, vscode.getState()?.address)) save({ address: data.address });
    state = (data.whole ? data.state : { ...state, ...data.state }) as State;
    render(state, new Set(Object.keys(data.state) as (keyof State)[]));
  });
  vscode.postMessage({ type: 'ready' });
  return (intent) => vscode.postMessage({ type: 'intent', intent });
}

/** View state that the host need not know, such as the open tab. It survives hiding and a window reload. */
export const local = {
  get: <T>(key: string, fallback: T): T => (vscode.getState()?.local?.[key] as T | undefined) ?? fallback,
  set: (key: string, value: unknown): void => save({ local: { ...vscode.getState()?.local, [key]: value } }),
};
