import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';
import { build } from 'esbuild';

const outdir = process.argv[2] ?? 'dist';
const common = { bundle: true, minify: true, outdir, logLevel: 'warning' };
const node = { ...common, platform: 'node', target: 'node20', mainFields: ['module', 'main'] };

const foldersWith = (parent, file) =>
  readdirSync(parent).filter((name) => existsSync(join(parent, name, file)));
const pages = foldersWith('webview', 'main.ts').map((page) => [`webview/${page}`, `webview/${page}/main.ts`]);

rmSync(join(outdir, 'chunks'), { recursive: true, force: true });
await Promise.all([
  // Split, so that a command loads only the code that it runs.
  build({
    ...node,
    entryPoints: {
      cli: 'src/cli/main.ts',
      worker: 'src/extension/worker/main.ts',
      // SQLite's loader looks for this beside its own chunk.
      'chunks/sqlite3': '@sqlite.org/sqlite-wasm/sqlite3.wasm',
    },
    loader: { '.wasm': 'copy' },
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
    entryPoints: { extension: 'src/extension/main.ts' },
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    external: ['vscode'],
    define: { FEATURES: JSON.stringify(foldersWith('src/extension', 'register.ts')) },
  }),
  build({
    ...common,
    entryPoints: Object.fromEntries(pages),
    target: 'es2022',
    loader: { '.ttf': 'file' },
    assetNames: 'webview/[name]',
  }),
]);
