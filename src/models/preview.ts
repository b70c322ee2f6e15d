import { callHost, type Consent } from './host-channel.js';
import { ModelError, type Model, type ModelRequest } from './model.js';
import { estimatePromptTokens } from './tokens.js';

/** Sends nothing until the host has shown a call to the user and been told to go on. */
export function previewed(model: Model, channel: string): Model {
  let consent = Promise.resolve<Consent>('withhold');
  return {
    ...model,
    async call(request) {
      // Parallel calls queue, so that the user is asked one thing at a time.
      const answer = consent.then((last) =>
        last === 'withhold' ? callHost(channel, 'preview', model.name, request) : last,
      );
      consent = answer.catch(() => 'withhold');
      if ((await answer) === 'send') return model.call(request);
      throw new ModelError('withheld', `Nothing was sent to ${model.name}, as you asked.`);
    },
  };
}

/** A call as the user sees it before it is sent. */
export function previewText(model: string, request: ModelRequest): string {
  const heading = `${request.agent} → ${model} (≈${estimatePromptTokens(request)} tokens)`;
  return `===== ${heading} =====\n\n----- system -----\n${request.system}\n\n----- user -----\n${request.prompt}\n`;
}
