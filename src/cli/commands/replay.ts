import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import type { Replayed } from '../../optimizer/replay/replay.js';
import { addModelOptions, modelConfigFrom, type ModelOptions } from '../model-options.js';
import { runCommand } from '../run.js';

interface Options extends ModelOptions {
  json?: boolean;
  save?: string;
}

export function define(command: Command): void {
  command
    .description("run a case's recorded model calls again, with no server; --provider records them anew")
    .argument('<case>', "a fixture's folder, or the id of a case")
    .option('--save <folder>', 'keep it as a fixture in this new folder');
  addModelOptions(command).action((source: string, options: Options) =>
    runCommand(options, async ({ signal }) => {
      const { caseFolder } = await import('../../optimizer/cases.js');
      const { replay } = await import('../../optimizer/replay/replay.js');
      const replayed = await replay(
        existsSync(source) || /[\\/]/.test(source) ? source : caseFolder(source),
        {
          model: modelConfigFrom(options),
          save: options.save,
          signal,
        },
      );
      const passed = Object.values(replayed.dispatch.quality_checks).every(Boolean);
      return { json: replayed, text: () => summary(replayed), exitCode: passed ? 0 : 1 };
    }),
  );
}

function summary({ dispatch, path }: Replayed): string {
  const { case_id, sub_session, routing_result, quality_checks } = dispatch;
  return [
    `${case_id}: ${sub_session.api_calls} calls, ${sub_session.total_input_tokens} prompt tokens, at most ${sub_session.peak_input_tokens} in one`,
    `Routed to ${routing_result.selected_skills.join(' and ') || 'no advisor'}`,
    ...Object.entries(quality_checks).map(([check, passed]) => `${passed ? 'ok    ' : 'FAILED'} ${check}`),
    `Wrote ${path}`,
  ].join('\n');
}
