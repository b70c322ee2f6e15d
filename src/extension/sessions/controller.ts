import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { messageOf } from '../../support/errors.js';
import { localize } from '../shell/language.js';
import type { PageView } from '../shell/page.js';
import { type Shell, withoutLinks } from '../shell/shell.js';
import type { Tasks } from '../worker/job.js';
import { askLimits, chooseExportFile, chooseLogs, chooseSession } from './prompts.js';
import type { Address, Intent, Selection, State, TreeView } from './protocol.js';
import type * as tasks from './tasks.js';

const FOLLOW_EVERY_MS = 1500;
/** A tree that changed this recently is probably running, and is followed from the start. */
const RECENT_MS = 10 * 60_000;

const text = localize({
  scanning: { en: 'Reading every session for findings', zh: '正在读取所有会话以查找问题' },
  exported: { en: (file: string) => `Exported to ${file}`, zh: (file: string) => `已导出到 ${file}` },
});

export class Controller {
  private readonly tasks: Tasks<typeof tasks>;
  private listing = new AbortController();

  constructor(
    private readonly view: PageView<Address, State>,
    private address: Address,
    private readonly shell: Shell,
  ) {
    this.tasks = shell.tasks<typeof tasks>('sessions');
  }

  /** Runs until the page closes. */
  async start(): Promise<void> {
    const { signal } = this.view;
    void this.load();
    while (await sleep(FOLLOW_EVERY_MS, true, { signal }).catch(() => false)) {
      if (this.view.state.following) await this.showingErrors(() => this.refreshTree());
    }
  }

  async handle(intent: Intent): Promise<void> {
    switch (intent.type) {
      case 'open':
        await this.showingErrors(() => this.open(intent.id));
        // A comparison has no room for a call's details.
        if (this.view.state.selection?.call && this.address.compare)
          await this.handle({ type: 'endCompare' });
        return;
      case 'follow':
        return this.view.update({ following: intent.on });
      case 'list':
        this.move({ id: undefined, compare: undefined });
        return this.view.update({
          tree: null,
          selection: null,
          compared: null,
          following: false,
          error: null,
        });
      case 'refresh':
        return this.load();
      case 'scan': {
        const scan = (signal: AbortSignal) =>
          this.tasks.scan(this.address, { signal: AbortSignal.any([signal, this.listSignal]) });
        return this.view.update({ findings: await this.shell.withProgress(text.scanning, scan) });
      }
      case 'chooseLogs':
      case 'localLogs':
        this.move({
          paths: intent.type === 'chooseLogs' ? await chooseLogs() : [],
          id: undefined,
          compare: undefined,
        });
        this.view.update({
          rows: null,
          totals: null,
          tree: null,
          selection: null,
          compared: null,
          following: false,
        });
        return this.load();
      case 'setLimits':
        this.move({ limits: await askLimits(this.address.limits) });
        this.view.update({ limits: this.address.limits ?? null, findings: null });
        return this.showingErrors(() => this.refreshTree());
      case 'compare':
        this.move({ compare: await chooseSession(this.otherSessions()) });
        return this.showingErrors(() => this.refreshCompared());
      case 'endCompare':
        this.move({ compare: undefined });
        return this.view.update({ compared: null });
      case 'export':
        return this.export();
    }
  }

  private get listSignal(): AbortSignal {
    return AbortSignal.any([this.listing.signal, this.view.signal]);
  }

  private async load(): Promise<void> {
    const { paths, id, limits = null } = this.address;
    this.listing.abort();
    this.listing = new AbortController();
    const signal = this.listSignal;
    const update = (change: Partial<State>) => signal.aborted || this.view.update(change);
    update({ paths, limits, findings: null, skipped: 0, unreadable: [], error: null });
    await this.showingErrors(async () => {
      // First, so that the list does not flash by on the way to it.
      if (id) await this.showingErrors(() => (this.view.state.tree ? this.refreshTree() : this.open(id)));
      update(await this.tasks.list({ paths }, { signal, onProgress: (rows) => update({ rows }) }));
    }, signal);
  }

  private async open(id: string): Promise<void> {
    this.move({ id });
    const shown = this.view.state.tree;
    const tree = shown && selectionIn(shown, id) ? shown : await this.readTree(id);
    if (this.address.id !== id) return;
    const selection = selectionIn(tree, id) ?? { session: tree.sessions[0]!.id, call: null };
    const isRunning = tree.sessions.some(({ updated }) => Date.now() - updated < RECENT_MS);
    this.view.update({
      selection,
      exchange: null,
      error: null,
      ...(tree !== shown && { tree, following: isRunning }),
    });
    if (tree !== shown) await this.refreshCompared();
    await this.refreshExchange();
  }

  private async refreshTree(): Promise<void> {
    const shown = this.view.state.tree;
    if (!shown) return;
    const { limits } = this.address;
    const tree = await this.tasks.tree({ paths: shown.stores, limits, id: shown.sessions[0]!.id });
    const isCurrent =
      this.view.state.tree?.sessions[0]!.id === shown.sessions[0]!.id && limits === this.address.limits;
    if (!isCurrent) return;
    if (!isDeepStrictEqual(tree, shown)) {
      this.view.update({ tree, error: null });
      await this.refreshExchange();
    }
    await this.refreshCompared();
  }

  private async refreshCompared(): Promise<void> {
    const { compare } = this.address;
    if (!compare) return;
    const compared = (await this.readTree(compare)).sessions.find(({ id }) => id === compare) ?? null;
    const isNew = compare === this.address.compare && !isDeepStrictEqual(compared, this.view.state.compared);
    if (isNew) this.view.update({ compared });
  }

  private async refreshExchange(): Promise<void> {
    const { tree, selection } = this.view.state;
    if (!selection?.call || tree?.sessions[0]?.source !== 'shardwise') return;
    const exchange = (await this.tasks.exchange({ paths: tree.stores, id: selection.call })) ?? null;
    if (selection === this.view.state.selection) this.view.update({ exchange });
  }

  /** Opens only the stores of that tree, where the list tells which they are. */
  private readTree(id: string): Promise<TreeView> {
    const rows = this.view.state.rows ?? [];
    const root = rows.find((row) => row.id === id)?.root;
    const stores = new Set(rows.filter((row) => row.root === root).map((row) => row.store));
    return this.tasks.tree({
      paths: root ? [...stores] : this.address.paths,
      limits: this.address.limits,
      id,
    });
  }

  /** Those of the open tree come first. */
  private otherSessions() {
    const { rows, tree, selection } = this.view.state;
    const isNear = ({ root }: { root: string }) => Number(root === tree?.sessions[0]!.id);
    return (rows ?? []).filter(({ id }) => id !== selection?.session).sort((a, b) => isNear(b) - isNear(a));
  }

  private async export(): Promise<void> {
    const { tree } = this.view.state;
    if (!tree) return;
    const { id } = tree.sessions[0]!;
    const { fsPath } = await chooseExportFile(id);
    await this.tasks.save({ paths: tree.stores, limits: this.address.limits, id, file: fsPath });
    void vscode.window.showInformationMessage(withoutLinks(text.exported(fsPath)));
  }

  private move(change: Partial<Address>): void {
    this.view.remember((this.address = { ...this.address, ...change }));
  }

  private async showingErrors(work: () => Promise<void>, signal = this.view.signal): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (!signal.aborted) this.view.update({ error: messageOf(error), following: false });
    }
  }
}

/** A Shardwise call is also a session of one call; it is shown among its siblings, in its parent's graph. */
function selectionIn({ sessions }: TreeView, id: string): Selection | undefined {
  const owner = sessions.find(({ graph }) => graph.calls.some((call) => call.id === id));
  if (owner) return { session: owner.id, call: id };
  return sessions.some((session) => session.id === id) ? { session: id, call: null } : undefined;
}
