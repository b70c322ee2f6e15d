import { messageOf, UserError } from '../support/errors.js';
import type { SessionInfo, Transcript } from './model.js';
import { defaultLocations, locationsAt } from './stores/locate.js';
import { openStores } from './stores/open.js';
import type { Exchange, Store } from './stores/store.js';
import { noTotals, type Totals } from './totals.js';

export type SessionSummary = SessionInfo & Totals;

interface TreeEntry {
  readonly session: SessionInfo;
  readonly depth: number;
}

/** The sessions of several stores as one forest. A session that two stores hold is read from the first. */
export class SessionLogs {
  /** Newest first. A session whose parent is not in the logs is a root too. */
  readonly roots: SessionInfo[] = [];
  private readonly known = new Map<string, { session: SessionInfo; store: Store }>();
  private readonly children = new Map<string, SessionInfo[]>();

  private constructor(
    private readonly stores: readonly Store[],
    private readonly damaged: ReadonlySet<string>,
    /** Why some of this machine's stores were left out. */
    readonly unreadable: readonly string[],
  ) {
    for (const store of stores) {
      for (const session of store.sessions) {
        if (!this.known.has(session.id)) this.known.set(session.id, { session, store });
      }
    }
    const sessions = Array.from(this.known.values(), ({ session }) => session);
    for (const session of sessions.sort((a, b) => a.created - b.created)) {
      const parent = this.parentOf(session);
      if (!parent || this.rootOf(session) === session) this.roots.push(session);
      else if (this.children.has(parent.id)) this.children.get(parent.id)!.push(session);
      else this.children.set(parent.id, [session]);
    }
    this.roots.sort((a, b) => b.updated - a.updated);
  }

  /** Opens these files and folders, or with none this machine's own logs, for as long as `work` runs. */
  static async use<T>(
    paths: readonly string[],
    work: (logs: SessionLogs) => T | Promise<T>,
    encoding?: string,
  ): Promise<T> {
    const damaged = new Set<string>();
    const skip = (id: string) => void damaged.add(id);
    const stores: Store[] = [];
    try {
      for (const path of paths) {
        const before = stores.length;
        for (const location of await locationsAt(path, skip))
          stores.push(...(await openStores(location, skip, encoding)));
        if (stores.length === before) throw new UserError(`Found no session logs in ${path}.`);
      }
      // A store that nobody asked for by name must not hide the others.
      const unreadable: string[] = [];
      for (const location of paths.length > 0 ? [] : await defaultLocations(skip)) {
        await openStores(location, skip).then(
          (opened) => stores.push(...opened),
          (error) => unreadable.push(messageOf(error)),
        );
      }
      if (stores.length === 0) throw new UserError(unreadable.join('\n'));
      return await work(new SessionLogs(stores, damaged, unreadable));
    } finally {
      for (const store of stores) store.close?.();
    }
  }

  /** The damaged rows and files met so far. */
  get skipped(): number {
    return this.damaged.size;
  }

  /** The session with this id, or the one that made the call with this id. */
  find(id: string): SessionInfo {
    const owner = () => this.stores.map((store) => store.sessionOfCall(id)).find(Boolean) ?? '';
    const found = this.known.get(id) ?? this.known.get(owner());
    if (!found) throw new UserError([`No session or call has the id ${id}.`, ...this.unreadable].join('\n'));
    return found.session;
  }

  /** In a damaged log parents may form a ring, whose first id then stands for the root. */
  rootOf(session: SessionInfo): SessionInfo {
    const path = new Set([session]);
    for (let parent; (parent = this.parentOf(session)); session = parent) {
      if (path.has(parent)) {
        const ring = [...path].slice([...path].indexOf(parent));
        return ring.reduce((a, b) => (a.id < b.id ? a : b));
      }
      path.add(parent);
    }
    return session;
  }

  /** A session and all below it: each before its children, and those oldest first. */
  treeOf(session: SessionInfo, depth = 0): TreeEntry[] {
    const children = this.children.get(session.id) ?? [];
    return [{ session, depth }, ...children.flatMap((child) => this.treeOf(child, depth + 1))];
  }

  transcript(session: SessionInfo): Transcript {
    return this.storeOf(session).transcript(session);
  }

  /** The file or folder that holds a session. */
  pathOf(session: SessionInfo): string {
    return this.storeOf(session).path;
  }

  async exchange(callId: string): Promise<Exchange | undefined> {
    return this.storeOf(this.find(callId)).exchange?.(callId);
  }

  /** Every session with its totals, tree by tree. Much quicker than reading each tree. */
  async summaries(signal?: AbortSignal): Promise<SessionSummary[]> {
    const byStore = new Map<Store, Awaited<ReturnType<Store['summarize']>>>();
    for (const store of this.stores) byStore.set(store, await store.summarize(signal));
    const summaries = this.roots
      .flatMap((root) => this.treeOf(root))
      .map(({ session }) => {
        const { agent = null, totals = noTotals() } =
          byStore.get(this.storeOf(session))!.get(session.id) ?? {};
        return { ...session, agent: session.agent ?? agent, ...totals };
      });
    this.requireReadable(summaries);
    return summaries;
  }

  /** One bad record is damage. Several, with no call left to count, are a format that we do not know. */
  requireReadable(sessions: readonly Totals[]): void {
    if (this.skipped < 2 || sessions.some((session) => session.api_calls > 0)) return;
    throw new UserError(
      `The log has an unknown schema: ${this.skipped} records cannot be read, and no call can.`,
    );
  }

  private storeOf(session: SessionInfo): Store {
    return this.known.get(session.id)!.store;
  }

  private parentOf({ parent_id }: SessionInfo): SessionInfo | undefined {
    return parent_id === null ? undefined : this.known.get(parent_id)?.session;
  }
}
