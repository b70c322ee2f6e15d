import * as vscode from 'vscode';
import * as z from 'zod';
import { modelConfig, type ModelConfig } from '../../models/config.js';
import { serveModels } from '../../models/host-channel.js';
import { UserError } from '../../support/errors.js';
import { userSetting } from '../shell/settings.js';
import type { Shell } from '../shell/shell.js';
import { sendToEditorModel } from './language-models.js';
import { previewDialog, previewIsDue } from './preview.js';
import { text } from './text.js';

/** The `shardwise.model` setting. It never holds the key. */
const choiceSchema = modelConfig.omit({ api_key: true, channel: true, preview: true });
export type ModelChoice = z.infer<typeof choiceSchema>;

let channel: string | undefined;

/**
 * The model that the user chose, as plain data for `withModel` in a worker task. Undefined when
 * there is none, or the workspace is not trusted.
 */
export async function currentModel(shell: Shell): Promise<ModelConfig | undefined> {
  const saved = userSetting<Partial<ModelChoice>>('model');
  if (!saved?.provider || !vscode.workspace.isTrusted) return undefined;
  const { data, error } = choiceSchema.safeParse(saved);
  if (!data) throw new UserError(text.badSetting(z.prettifyError(error)));
  return { ...configFor(shell, data, await storedKey(shell, data)), preview: previewIsDue(shell) };
}

export function configFor(shell: Shell, choice: ModelChoice, key: string | undefined): ModelConfig {
  if (!channel) {
    const host = serveModels({ send: sendToEditorModel, preview: previewDialog(shell) });
    shell.keep(host);
    channel = host.channel;
  }
  return { ...choice, api_key: key, channel };
}

/** A key belongs to one server, so that editing the URL in the settings cannot send it to another. */
function secretName({ provider, base_url }: ModelChoice): string {
  return `model-key ${provider} ${base_url ? new URL(base_url).origin : ''}`;
}

export async function storedKey(shell: Shell, choice: ModelChoice): Promise<string | undefined> {
  return shell.context.secrets.get(secretName(choice));
}

/** With no choice, no model is used from now on. */
export async function saveChoice(shell: Shell, choice: ModelChoice | undefined, key?: string): Promise<void> {
  const before = choiceSchema.safeParse(userSetting('model')).data;
  if (before && !choice) await shell.context.secrets.delete(secretName(before));
  if (choice && key) await shell.context.secrets.store(secretName(choice), key);
  await vscode.workspace
    .getConfiguration('shardwise')
    .update('model', choice, vscode.ConfigurationTarget.Global);
}
