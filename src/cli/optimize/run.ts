import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { createInterface } from 'node:readline/promises';
import { optimize } from '../../optimizer/optimize.js';
import type { Report } from '../../optimizer/report.js';
import type { OptimizeRequest, Progress, Step } from '../../optimizer/request.js';
import { headlineOf } from '../../optimizer/wording.js';
import { messageOf, UserError } from '../../support/errors.js';
import type { Invocation, Outcome } from '../run.js';
import type { OptimizeOptions } from './request.js';

/** The steps that can take a while. */
const SHOWN: readonly Step[] = ['baseline', 'execute', 'next_round'];

export async function runOptimize(
  request: OptimizeRequest,
  options: OptimizeOptions,
  { signal, progress, json }: Invocation,
): Promise<Outcome> {
  const { language = 'en', statements } = request;
  if (options.migration !== undefined && existsSync(options.migration))
    throw new UserError(`${options.migration} exists already. Name a new file for the migration.`);
  let openCase: string | undefined;
  function onProgress(event: Progress): void {
    if (event.kind === 'step') openCase = event.caseId;
    if (event.kind !== 'step' || !(SHOWN.includes(event.step) || (request.model && event.step === 'advise')))
      return;
    const position = statements.length > 1 ? `[${event.statement + 1}/${statements.length}] ` : '';
    progress(`${position}${event.message}…`);
  }
  const isSlow = Boolean(request.connection ?? request.twin ?? request.model);
  const reports = await optimize(request, {
    signal,
    onProgress: isSlow ? onProgress : undefined,
    stepsOnly: true,
    shouldContinue: json ? undefined : (report) => askToContinue(report, signal),
  }).catch((error: unknown) => {
    if (!signal.aborted || openCase === undefined) throw error;
    throw new UserError(`${messageOf(error)} To go on, give --resume ${openCase} in place of the file.`);
  });

  if (options.migration !== undefined) {
    const { advisedIndexes, migrationScript } = await import('../../optimizer/migration.js');
    await writeFile(options.migration, migrationScript(advisedIndexes(reports), language), { flag: 'wx' });
  }
  const render = json
    ? undefined
    : options.markdown
      ? (await import('../../optimizer/markdown.js')).reportMarkdown
      : (await import('./text.js')).reportText;
  return {
    json: { statements: reports },
    text: () => reports.map((report) => render?.(report, options.verbose)).join('\n\n'),
    exitCode: reports.some(({ failed }) => failed) ? 2 : 0,
  };
}

/** With nobody to answer, as when standard input has ended, the answer is no. */
async function askToContinue(report: Report, signal: AbortSignal): Promise<boolean> {
  if (process.stdin.readableEnded) return false;
  const headline = headlineOf(report, report.language);
  const question = {
    en: `So far: ${headline}. Another round? [y/N] `,
    zh: `目前结果：${headline}。再进行一轮？[y/N] `,
  };
  process.stderr.write(question[report.language]);
  const lines = createInterface({ input: process.stdin, terminal: false, signal });
  for await (const line of lines) {
    lines.close();
    return /^\s*[y是]/i.test(line);
  }
  return false;
}
