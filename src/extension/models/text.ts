import { localize } from '../shell/language.js';

export const text = localize({
  title: { en: 'Choose Model', zh: '选择模型' },
  editorModels: { en: 'A model in VS Code', zh: 'VS Code 中的模型' },
  editorModelsHint: { en: 'GitHub Copilot, or another extension', zh: 'GitHub Copilot 或其他扩展' },
  compatible: { en: 'An OpenAI-compatible server', zh: '兼容 OpenAI 的服务' },
  openCodeHint: { en: 'with the providers set up there', zh: '使用其中已配置的提供方' },
  none: { en: 'No model', zh: '不使用模型' },
  noneHint: { en: 'built-in rules only; forgets the key', zh: '仅使用内置规则，并删除已保存的密钥' },
  baseUrl: { en: "The server's base URL, usually ending in /v1", zh: '服务的基础 URL，通常以 /v1 结尾' },
  badUrl: {
    en: 'Give an http:// or https:// URL with no user name or password.',
    zh: '请输入 http:// 或 https:// 开头的 URL，且不含用户名和密码。',
  },
  modelName: { en: "The model's name, as the server knows it", zh: '模型名称（与服务端一致）' },
  nameNeeded: { en: 'A name is needed.', zh: '名称不能为空。' },
  openCodeModel: {
    en: "The model as provider/model. Leave it empty for OpenCode's default",
    zh: '模型，格式为 provider/model。留空则使用 OpenCode 的默认模型',
  },
  contextTokens: {
    en: 'The context length set on the server, in tokens',
    zh: '服务端设置的上下文长度（token 数）',
  },
  badCount: {
    en: (least: number) => `Give a whole number of at least ${least}.`,
    zh: (least: number) => `请输入不小于 ${least} 的整数。`,
  },
  key: {
    en: "The API key. Leave it empty to use the provider's environment variable, or no key",
    zh: 'API 密钥。留空则使用该提供方的环境变量，或不使用密钥',
  },
  keyKept: {
    en: 'The API key. Leave it empty to keep the saved one',
    zh: 'API 密钥。留空则沿用已保存的密钥',
  },
  testing: { en: 'Testing the model', zh: '正在测试模型' },
  ready: {
    en: (name: string) => `${name} answered, and Shardwise will use it.`,
    zh: (name: string) => `${name} 已应答，Shardwise 将使用该模型。`,
  },
  noEditorModels: {
    en: 'VS Code has no language models. Sign in to an extension that provides them, or choose another provider.',
    zh: 'VS Code 中没有可用的语言模型。请先登录提供模型的扩展，或选择其他提供方。',
  },
  modelGone: {
    en: 'VS Code no longer offers this model. Run "Shardwise: Choose Model".',
    zh: 'VS Code 已不再提供此模型。请运行“Shardwise: 选择模型”。',
  },
  justification: {
    en: 'Shardwise asks the model for faster SQL, and checks every proposal itself.',
    zh: 'Shardwise 请模型提出更快的 SQL，并自行验证每个方案。',
  },
  badSetting: {
    en: (problem: string) => `The shardwise.model setting is not valid: ${problem}`,
    zh: (problem: string) => `shardwise.model 设置无效：${problem}`,
  },
  sendQuestion: {
    en: (model: string) => `Send this to ${model}?`,
    zh: (model: string) => `要发送给 ${model} 吗？`,
  },
  sendDetail: {
    en: 'The optimizer sends the statement, table definitions, statistics and the plan, but no rows or passwords. The source investigator sends source lines, and result analysis sends the rows of its result.',
    zh: '优化器会发送语句、表结构、统计信息和执行计划，不发送数据行或密码。源码调查会发送源代码行，结果分析会发送该结果的数据行。',
  },
  send: { en: 'Send', zh: '发送' },
  showPrompt: { en: 'Show Prompt', zh: '查看提示词' },
  withhold: { en: "Don't Send", zh: '不发送' },
});
