import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { reportMarkdown } from '../../optimizer/markdown.js';
import { advisedIndexes, migrationScript } from '../../optimizer/migration.js';
import { optimize } from '../../optimizer/optimize.js';
import type { Report } from '../../optimizer/report.js';
import type { OptimizeRequest, Progress, Step } from '../../optimizer/request.js';
import { headlineOf } from '../../optimizer/wording.js';
import { messageOf, UserError } from '../../support/errors.js';
import { askYesOrNo } from '../ask.js';
import type { Invocation, Outcome } from '../run.js';
import { closingText, type FileReport } from './closing-text.js';
import { paramsFrom, requestsFrom, type OptimizeOptions } from './request.js';
import { reportText } from './text.js';

/** The steps that can take a while. */
const SHOWN: readonly Step[] = ['baseline', 'execute', 'next_round'];

export async function runOptimize(
  paths: readonly string[],
  options: OptimizeOptions,
  { signal, progress, print, json }: Invocation,
): Promise<Outcome> {
  const { migration, markdown, verbose } = options;
  if (migration !== undefined) checkNewFile(migration);
  const requests = await requestsFrom(paths, options, progress);
  const total = requests.reduce((sum, { statements }) => sum + statements.length, 0);
  const reports: FileReport[] = [];
  const delivered = new Set<string | undefined>();
  let openCase: string | undefined;

  /** Each answer is printed as it ends, so a long run that is stopped loses none. */
  function deliver(report: Report, file: string | undefined): void {
    if (delivered.has(report.case_id)) return;
    delivered.add(report.case_id);
    const placed = { file, ...report };
    if (!json) {
      const text = markdown ? reportMarkdown(report) : reportText(placed, verbose);
      print(reports.length > 0 ? `\n${text}` : text);
    }
    reports.push(placed);
    openCase = undefined;
  }

  for (const { file, ...request } of requests) {
    const done = reports.length;
    const onProgress = (event: Progress) => {
      if (event.kind === 'report') return deliver(event.report, file);
      openCase = event.caseId;
      const position = total > 1 ? `[${done + event.statement + 1}/${total}] ` : '';
      if (isSlow(event.step, request)) progress(`${position}${event.message}…`);
    };
    const shouldContinue = json ? undefined : (report: Report) => askToContinue(report, signal);
    const finished = await optimize(request, { signal, onProgress, stepsOnly: true, shouldContinue }).catch(
      (error: unknown) => {
        if (!signal.aborted || openCase === undefined) throw error;
        throw new UserError(
          `${messageOf(error)} To finish that statement, give --resume ${openCase} in place of the file.`,
        );
      },
    );
    for (const report of finished) deliver(report, file);
  }

  for (const name of unusedParams(options, reports)) progress(`--param ${name} fits no placeholder.`);
  const { language } = reports[0]!;
  if (migration !== undefined)
    await writeFile(migration, migrationScript(advisedIndexes(reports), language), { flag: 'wx' });
  return {
    json: { statements: reports },
    text: () => (markdown ? '' : closingText(reports, language)),
    exitCode: reports.some(({ failed }) => failed) ? 2 : 0,
  };
}

/** Before the run, which may be long. */
function checkNewFile(path: string): void {
  if (existsSync(path)) throw new UserError(`${path} exists already. Name a new file for the migration.`);
  if (!existsSync(dirname(path)))
    throw new UserError(`There is no folder ${dirname(path)} for the migration.`);
}

function isSlow(step: Step, { connection, twin, model }: OptimizeRequest): boolean {
  return step === 'advise' ? Boolean(model) : Boolean(connection ?? twin ?? model) && SHOWN.includes(step);
}

function unusedParams({ param }: OptimizeOptions, reports: readonly Report[]): string[] {
  if (reports.some(({ verdict }) => verdict === 'unsupported')) return [];
  const names = new Set(reports.flatMap(({ placeholders }) => placeholders?.original ?? []));
  return Object.keys(paramsFrom(param)).filter((name) => !names.has(name));
}

function askToContinue(report: Report, signal: AbortSignal): Promise<boolean> {
  const headline = headlineOf(report, report.language);
  const question = { en: `So far: ${headline}. Another round?`, zh: `目前结果：${headline}。再进行一轮？` };
  return askYesOrNo(question[report.language], signal);
}
