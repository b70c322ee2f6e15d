import { execFile } from 'node:child_process';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { tempFolder } from '../support/cli.js';

export const PROJECT = fileURLToPath(new URL('../..', import.meta.url));

/** Packages an extension that is already built, as `npm run package` does, and gives the file's path. */
export async function packageVsix(extension = PROJECT) {
  const vsix = join(tempFolder(), 'extension.vsix');
  const vsce = createRequire(import.meta.url).resolve('@vscode/vsce/vsce');
  const flags = [
    '--no-dependencies',
    '--allow-missing-repository',
    '--skip-license',
    '--no-rewrite-relative-links',
    // The scan for secrets is slow, and this file is never published.
    '--allow-package-all-secrets',
    '--allow-package-env-file',
  ];
  await promisify(execFile)(process.execPath, [vsce, 'package', ...flags, '-o', vsix], { cwd: extension });
  return vsix;
}
