import { existsSync, readdirSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

const common = { bundle: true, minify: true, outdir: 'dist', logLevel: 'warning' };
const node = { ...common, platform: 'node', target: 'node20', mainFields: ['module', 'main'] };

const present = (entries) =>
  Object.fromEntries(Object.entries(entries).filter(([, path]) => existsSync(path)));
const pages = readdirSync('webview').map((page) => [`webview/${page}`, `webview/${page}/main.ts`]);

rmSync('dist/chunks', { recursive: true, force: true });
await Promise.all([
  // Split, so that a command loads only the code that it runs.
  build({
    ...node,
    entryPoints: present({ cli: 'src/cli/main.ts', worker: 'src/extension/worker/main.ts' }),
    format: 'esm',
    splitting: true,
    chunkNames: 'chunks/[name]-[hash]',
    // Bundled CommonJS libraries call require() for Node's own modules.
    banner: {
      js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
    },
  }),
  build({
    ...node,
    entryPoints: present({ extension: 'src/extension/main.ts' }),
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    external: ['vscode'],
  }),
  build({ ...common, entryPoints: present(Object.fromEntries(pages)), target: 'es2022' }),
]);
