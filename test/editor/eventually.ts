import { expect } from 'vitest';
import { PATIENCE_MS } from './browser.js';

/** Asserts on something that the window will show soon. */
export const eventually = <T>(read: () => T | Promise<T>) => expect.poll(read, { timeout: PATIENCE_MS });
