import * as vscode from 'vscode';
import { ModelError, type Failure } from '../../models/model.js';
import type { Answer, Exchange } from '../../models/provider.js';
import { text } from './text.js';

const FAILURES: Partial<Record<string, Failure>> = {
  NoPermissions: 'unauthorized',
  Blocked: 'rate_limited',
  NotFound: 'unreachable',
};

/** Ids are unique only within a vendor. */
export function nameOf({ vendor, id }: vscode.LanguageModelChat): string {
  return `${vendor}/${id}`;
}

/** VS Code's models take no system message and report no usage. */
export async function sendToEditorModel(name: string, exchange: Exchange): Promise<Answer> {
  const models = await vscode.lm.selectChatModels({ vendor: name.split('/')[0] });
  const model = models.find((each) => nameOf(each) === name);
  if (!model) throw new ModelError('unreachable', text.modelGone);

  const cancel = new vscode.CancellationTokenSource();
  exchange.signal.addEventListener('abort', () => cancel.cancel());
  try {
    exchange.signal.throwIfAborted();
    const response = await model.sendRequest(
      [vscode.LanguageModelChatMessage.User(`${exchange.system}\n\n${exchange.prompt}`)],
      { justification: text.justification, modelOptions: { max_tokens: exchange.maxOutputTokens } },
      cancel.token,
    );
    let reply = '';
    for await (const piece of response.text) {
      exchange.heard();
      reply += piece;
    }
    return { text: reply, finish: 'stop' };
  } catch (error) {
    if (!(error instanceof vscode.LanguageModelError)) throw error;
    throw new ModelError(FAILURES[error.code] ?? 'failed', error.message);
  } finally {
    cancel.dispose();
  }
}
