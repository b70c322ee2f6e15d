import type { ModelConfig } from './config.js';
import { guard } from './guard.js';
import type { Model } from './model.js';
import { previewed } from './preview.js';
import type { Provider } from './provider.js';

export interface OpenModel extends Model {
  /** Stops whatever the provider started, such as an OpenCode server. */
  close(): Promise<void>;
}

// Imported on demand, so that a run with no model loads no client library.
const PROVIDERS: Record<ModelConfig['provider'], () => Promise<{ connect: Connect }>> = {
  openai: () => import('./providers/openai.js'),
  anthropic: () => import('./providers/anthropic.js'),
  opencode: () => import('./providers/opencode/provider.js'),
  replay: () => import('./providers/replay.js'),
  vscode: () => import('./providers/editor.js'),
};

type Connect = (config: ModelConfig) => Provider | Promise<Provider>;

/** Contacts nothing until the first call. */
export async function openModel(config: ModelConfig): Promise<OpenModel> {
  const { connect } = await PROVIDERS[config.provider]();
  const provider = await connect(config);
  const guarded = guard(provider, config);
  const model = config.preview && config.channel ? previewed(guarded, config.channel) : guarded;
  return { ...model, close: async () => provider.close?.() };
}

/** Opens the model, if there is one, for as long as `work` runs. */
export async function withModel<T>(
  config: ModelConfig | undefined,
  work: (model: Model | undefined) => Promise<T>,
): Promise<T> {
  const model = config && (await openModel(config));
  try {
    return await work(model);
  } finally {
    await model?.close();
  }
}
