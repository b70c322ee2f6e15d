import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

const outdir = 'dist';
const common = { bundle: true, minify: true, metafile: true, outdir, logLevel: 'warning' };
const node = { ...common, platform: 'node', target: 'node20', mainFields: ['module', 'main'] };

const foldersWith = (parent, file) =>
  readdirSync(parent).filter((name) => existsSync(join(parent, name, file)));
const pages = foldersWith('webview', 'main.ts').map((page) => [`webview/${page}`, `webview/${page}/main.ts`]);

rmSync(join(outdir, 'chunks'), { recursive: true, force: true });
const bundles = await Promise.all([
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
    // Bundled CommonJS libraries use require() for Node's own modules, and __filename.
    banner: {
      js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url),__filename=import.meta.url;",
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

const inputs = bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const packages = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
const notices = [...packages].map((folder) => noticeOf(folder.replace(/^\(disabled\):/, ''))).sort();
writeFileSync(
  join(outdir, 'THIRD-PARTY-NOTICES.txt'),
  ['Shardwise bundles these packages.', ...new Set(notices)].join(`\n\n${'='.repeat(80)}\n`),
);

function noticeOf(folder) {
  const read = (file) => readFileSync(join(folder, file), 'utf8').trim();
  const { name, version, license, author } = JSON.parse(read('package.json'));
  const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying|copyright)/i.test(file));
  const credit = author ? `, by ${author.name ?? author}` : '';
  return [`${name} ${version} (${license})${credit}`, ...texts.map(read)].join('\n\n');
}
