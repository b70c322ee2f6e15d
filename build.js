import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

const outdir = 'dist';
const everywhere = { bundle: true, minify: true, metafile: true, outdir, logLevel: 'warning' };
const forNode = { ...everywhere, platform: 'node', target: 'node20', mainFields: ['module', 'main'] };

/** Split into chunks, so that a command or a worker loads only the code that it runs. */
const commandLineAndWorker = {
  ...forNode,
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
};

const extensionHost = {
  ...forNode,
  entryPoints: { extension: 'src/extension/main.ts' },
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
  external: ['vscode'],
  define: { FEATURES: JSON.stringify(foldersWith('register.ts', 'src/extension')) },
};

const pages = {
  ...everywhere,
  entryPoints: foldersWith('main.ts', 'webview').map((page) => ({
    in: `webview/${page}/main.ts`,
    out: `webview/${page}`,
  })),
  target: 'es2022',
  loader: { '.ttf': 'file' },
  assetNames: 'webview/[name]',
};

// Chunks are named by their content, so old ones would pile up and be packaged.
rmSync(join(outdir, 'chunks'), { recursive: true, force: true });
const bundles = await Promise.all(
  [commandLineAndWorker, extensionHost, pages].map((options) => build(options)),
);
writeFileSync(join(outdir, 'THIRD-PARTY-NOTICES.txt'), noticesOf(bundles));

function foldersWith(file, parent) {
  return readdirSync(parent).filter((name) => existsSync(join(parent, name, file)));
}

function noticesOf(bundles) {
  const inputs = bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  const packageOf = (input) =>
    /^(?:\(disabled\):)?(.*node_modules\/(?:@[^/]+\/)?[^/]+)/.exec(input)?.[1] ?? [];
  const notices = [...new Set(inputs.flatMap(packageOf))].map(noticeOf).sort();
  return ['Shardwise bundles these packages.', ...new Set(notices)].join(`\n\n${'='.repeat(80)}\n`);
}

function noticeOf(folder) {
  const read = (file) => readFileSync(join(folder, file), 'utf8').trim();
  const { name, version, license, author } = JSON.parse(read('package.json'));
  const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying|copyright)/i.test(file));
  const credit = author ? `, by ${author.name ?? author}` : '';
  return [`${name} ${version} (${license})${credit}`, ...texts.map(read)].join('\n\n');
}
