import * as vscode from 'vscode';
import { baseUrl } from '../../models/config.js';
import { OPENAI, serviceAt, SERVICES, type Service } from '../../models/providers/services.js';
import { UserError } from '../../support/errors.js';
import { userSetting } from '../shell/settings.js';
import { answered, withoutLinks, type Shell } from '../shell/shell.js';
import { configFor, saveChoice, storedKey, type ModelChoice } from './current.js';
import { nameOf } from './language-models.js';
import { text } from './text.js';
import type * as Tasks from './tasks.js';

const SMALLEST_CONTEXT = 2048;

/** Asks for a model, and saves it only once it has answered a test call. */
export async function chooseModel(shell: Shell): Promise<void> {
  shell.requireTrust();
  const kinds: (vscode.QuickPickItem & { ask?: () => Promise<ModelChoice> })[] = [
    { label: text.editorModels, description: text.editorModelsHint, ask: askEditorModel },
    ...SERVICES.map((service) => ({ label: service.label, ask: () => askOpenAi(service) })),
    { label: 'Anthropic', ask: async () => ({ provider: 'anthropic', model: await askName('anthropic') }) },
    { label: text.compatible, description: 'vLLM, llama.cpp, …', ask: () => askOpenAi(undefined) },
    { label: 'OpenCode', description: text.openCodeHint, ask: askOpenCode },
    { label: text.none, description: text.noneHint },
  ];
  const { ask } = await answered(
    vscode.window.showQuickPick(kinds, { title: text.title, ignoreFocusOut: true }),
  );
  if (!ask) return saveChoice(shell, undefined);

  const choice = await ask();
  const key = ['openai', 'anthropic'].includes(choice.provider) ? await askKey(shell, choice) : undefined;
  const name = await shell.withProgress(text.testing, (signal) =>
    shell.tasks<typeof Tasks>('models').testModel(configFor(shell, choice, key), { signal }),
  );
  await saveChoice(shell, choice, key);
  void vscode.window.showInformationMessage(withoutLinks(text.ready(name)));
}

async function input(options: vscode.InputBoxOptions): Promise<string> {
  return (
    await answered(vscode.window.showInputBox({ title: text.title, ignoreFocusOut: true, ...options }))
  ).trim();
}

/** The saved choice, as a starting point when it is of the same kind. */
function saved(provider: ModelChoice['provider']): Partial<ModelChoice> | undefined {
  const choice = userSetting<Partial<ModelChoice>>('model');
  return choice?.provider === provider ? choice : undefined;
}

function askName(provider: ModelChoice['provider']): Promise<string> {
  const validateInput = (name: string) => (name.trim() ? undefined : text.nameNeeded);
  return input({ prompt: text.modelName, value: saved(provider)?.model, validateInput });
}

async function askEditorModel(): Promise<ModelChoice> {
  const models = await vscode.lm.selectChatModels();
  if (models.length === 0) throw new UserError(text.noEditorModels);
  const items = models.map((model) => ({ label: model.name, description: nameOf(model), model }));
  const { model } = await answered(
    vscode.window.showQuickPick(items, { title: text.title, ignoreFocusOut: true }),
  );
  return { provider: 'vscode', model: nameOf(model), context_tokens: model.maxInputTokens };
}

async function askOpenAi(service: Service | undefined): Promise<ModelChoice> {
  const base_url =
    service === OPENAI
      ? service.baseUrl
      : await input({
          prompt: text.baseUrl,
          value: service?.baseUrl ?? saved('openai')?.base_url,
          validateInput: (url) => (baseUrl.safeParse(url.trim()).success ? undefined : text.badUrl),
        });
  const choice: ModelChoice = { provider: 'openai', base_url, model: await askName('openai') };
  if (serviceAt(base_url)?.keyVariable) return choice;

  // Whoever runs their own server also sets its context.
  const context = await input({
    prompt: text.contextTokens,
    value: `${service?.contextTokens ?? 32_000}`,
    validateInput: (count) =>
      /^\s*\d{1,9}\s*$/.test(count) && Number(count) >= SMALLEST_CONTEXT
        ? undefined
        : text.badCount(SMALLEST_CONTEXT),
  });
  return { ...choice, context_tokens: Number(context) };
}

async function askOpenCode(): Promise<ModelChoice> {
  const before = saved('opencode');
  const model = await input({ prompt: text.openCodeModel, value: before?.model });
  return { provider: 'opencode', model: model || undefined, program: before?.program };
}

async function askKey(shell: Shell, choice: ModelChoice): Promise<string | undefined> {
  const stored = await storedKey(shell, choice);
  return (await input({ prompt: stored ? text.keyKept : text.key, password: true })) || stored;
}
