import { localize } from '../shell/language.js';
import type { PageDefinition } from '../shell/page.js';
import { Controller } from './controller.js';
import { address, type Address, intent, type Intent, type State } from './protocol.js';

const text = localize({ title: { en: 'Session logs', zh: '会话日志' } });

export const page: PageDefinition<Address, State, Intent> = {
  title: () => text.title,
  address,
  intent,
  initial: {
    paths: [],
    rows: null,
    totals: null,
    findings: null,
    tree: null,
    selection: null,
    exchange: null,
    compared: null,
    limits: null,
    following: false,
    skipped: 0,
    unreadable: [],
    error: null,
  },
  start(view, at, shell) {
    const controller = new Controller(view, at, shell);
    void controller.start();
    return (asked) => controller.handle(asked);
  },
};
