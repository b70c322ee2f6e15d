import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: ['test/servers/global-setup.ts'],
    // A browser can lose its focus, and a busy server can hide a gain.
    retry: 2,
    testTimeout: 120_000,
    hookTimeout: 300_000,
  },
});
