import { chmodSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { runTests } from '@vscode/test-electron';
import { build } from 'esbuild';
import { tempFile, tempFolder, tempHome } from '../support/cli.js';
import type { EditorOptions } from './editor.js';
import { PROJECT } from './vsix.js';

/**
 * Runs a module's exported `run()` inside a real extension host, where it can import `vscode`, and rejects if it
 * throws. Of what it logs, errors and lines that start with `# ` are printed.
 */
export async function runInHost(module: URL, { files, settings, env, extensions = [] }: EditorOptions = {}) {
  const extensionTestsPath = join(tempFolder(), 'tests.cjs');
  await build({
    entryPoints: [fileURLToPath(module)],
    outfile: extensionTestsPath,
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    external: ['vscode'],
  });
  const tsx = pathToFileURL(createRequire(import.meta.url).resolve('tsx'));
  const launcher = new URL('launcher.ts', import.meta.url);
  const program = tempFile(
    `#!/usr/bin/env node\nimport '${tsx}';\nawait import('${launcher}');\n`,
    'code.mjs',
  );
  chmodSync(program, 0o755);
  await runTests({
    vscodeExecutablePath: program,
    extensionDevelopmentPath: PROJECT,
    extensionTestsPath,
    launchArgs: [tempFolder(files), ...extensions],
    extensionTestsEnv: {
      SHARDWISE_HOME: tempHome(),
      EDITOR_SETTINGS: JSON.stringify(settings ?? {}),
      ...env,
    },
  });
}
