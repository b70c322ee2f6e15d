import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../support/errors.js';
import { readLoggedCalls, type LoggedCall } from '../call-log.js';
import type { ModelConfig } from '../config.js';
import { ModelError, type ModelRequest } from '../model.js';
import type { Answer, Provider } from '../provider.js';

/** Answers from a call log, so every logged run is also a recording. */
export async function connect({ model: folder }: ModelConfig): Promise<Provider> {
  if (!folder) throw new UserError('Name the folder of recorded calls as the model to replay.');
  const calls = await readLoggedCalls(existsSync(join(folder, 'calls')) ? join(folder, 'calls') : folder);
  const [first] = calls;
  if (!first) throw new UserError(`${folder} holds no recorded calls.`);

  function answer(request: ModelRequest): Answer {
    const sameAgent = calls.filter(({ agent }) => agent === request.agent);
    const same = sameAgent.findLast((call) => textOf(call) === textOf(request));
    if (!same) throw new ModelError('replay_mismatch', mismatch(request, sameAgent));
    const { error, reply, usage } = same;
    if (error) throw new ModelError(error.kind === 'aborted' ? 'failed' : error.kind, error.message);
    const finish = reply === undefined ? 'dropped' : 'stop';
    return { text: reply ?? '', usage: same.usage_estimated ? undefined : usage, finish };
  }

  return {
    name: 'replay',
    // Prompts are sized to the context, so they repeat only under the recorded one.
    contextTokens: first.context_tokens,
    maxOutputTokens: Math.max(4096, ...calls.map((call) => call.max_output_tokens)),
    send: (exchange) => Promise.resolve(exchange).then(answer),
  };
}

function textOf({ system, prompt }: Pick<ModelRequest, 'system' | 'prompt'>): string {
  return `${system}\n${prompt}`;
}

/** Points at the first line that differs from the nearest recorded prompt. */
function mismatch(request: ModelRequest, recorded: LoggedCall[]): string {
  const now = textOf(request).split('\n');
  const [nearest] = recorded
    .map((call) => textOf(call).split('\n'))
    .map((lines) => ({ lines, at: [...now, undefined].findIndex((line, at) => line !== lines[at]) }))
    .sort((a, b) => b.at - a.at);
  if (!nearest) return `No call of ${request.agent} was recorded. Record the case again.`;
  const quote = (line = '') => JSON.stringify(line.slice(0, 200));
  return (
    `The prompt of ${request.agent} has changed since it was recorded. Record the case again. ` +
    `Line ${nearest.at + 1} was ${quote(nearest.lines[nearest.at])} and is now ${quote(now[nearest.at])}.`
  );
}
