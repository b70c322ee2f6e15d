/** From the host to a page. Unless `whole`, `state` holds only the fields that changed. */
export interface ToPage<State> {
  readonly state: Partial<State>;
  readonly address: unknown;
  readonly whole: boolean;
}

/** From a page to the host. */
export type FromPage<Intent> =
  { readonly type: 'ready' } | { readonly type: 'intent'; readonly intent: Intent };

/** What VS Code keeps for a page while it is hidden and across a window reload. */
export interface SavedPage {
  readonly address?: unknown;
  readonly local?: Readonly<Record<string, unknown>>;
}
