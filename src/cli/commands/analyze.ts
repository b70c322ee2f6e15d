import { setFlagsFromString } from 'node:v8';
import type { Command } from 'commander';
import type { Estimate } from '../../analysis/contracts.js';
import { isLarge } from '../../analysis/plan.js';
import { withModel } from '../../models/open.js';
import { messageOf } from '../../support/errors.js';
import { addAnalysisOptions, type AnalysisOptions, withNamedReadTool } from '../analysis-options.js';
import { askYesOrNo } from '../ask.js';
import { addModelOptions, modelConfigFrom, type ModelOptions } from '../model-options.js';
import { runCommand } from '../run.js';

interface Options extends AnalysisOptions, ModelOptions {
  resume?: string;
  yes?: boolean;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .description('answer a question about a stored result; its rows are sent to the model')
    .argument('<resultRef>', 'what query or results import printed: qr_…')
    .argument('<instruction>', 'the question, in quotes')
    .option('--resume <ref>', 'go on with this analysis')
    .option('--yes', 'start a large run without asking');
  addAnalysisOptions(addModelOptions(command)).action(
    (resultRef: string, instruction: string, options: Options) =>
      runCommand(options, async ({ json, signal, progress }) => {
        // Thousands of prompts pass through, and by default V8 lets them pile up to four times the live heap.
        setFlagsFromString('--heap-growing-percent=50');
        const { analyze } = await import('../../analysis/analyze.js');
        const { answerText } = await import('../results-text.js');
        const request = { resultRef, instruction, resumeAnalysisRef: options.resume };
        const confirm = (estimate: Estimate, seenBefore: boolean) =>
          seenBefore ||
          !isLarge(estimate) ||
          options.yes === true ||
          (!json && process.stdin.isTTY === true && askYesOrNo('Go ahead?', signal));
        const { maxMegabytes } = options;
        const answer = await withModel(modelConfigFrom(options), (model) =>
          withNamedReadTool(options, (readTool) =>
            analyze(request, { model, readTool, limits: options, maxMegabytes, confirm, signal, progress }),
          ),
        ).catch((error: unknown) => {
          const ref = /resumeAnalysisRef=(\S+)$/.exec(messageOf(error))?.[1];
          if (ref && !json) progress(`To go on later, add --resume ${ref}`);
          throw error;
        });
        return { json: answer, text: () => answerText(answer) };
      }),
  );
}
