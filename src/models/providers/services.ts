/** A well-known server that speaks OpenAI's chat protocol. */
export interface Service {
  readonly label: string;
  readonly baseUrl: string;
  /** Recognises the service by the host and port of a base URL. */
  readonly host: RegExp;
  readonly keyVariable?: string;
  /** The least that the service's current chat models hold. */
  readonly contextTokens: number;
}

export const OPENAI: Service = {
  label: 'OpenAI',
  baseUrl: 'https://api.openai.com/v1',
  host: /^api\.openai\.com$/,
  keyVariable: 'OPENAI_API_KEY',
  contextTokens: 128_000,
};

export const SERVICES: readonly Service[] = [
  OPENAI,
  {
    label: 'DeepSeek',
    baseUrl: 'https://api.deepseek.com/v1',
    host: /^api\.deepseek\.com$/,
    keyVariable: 'DEEPSEEK_API_KEY',
    contextTokens: 64_000,
  },
  {
    label: 'Qwen (DashScope)',
    baseUrl: 'https://dashscope.aliyuncs.com/compatible-mode/v1',
    host: /^dashscope(-\w+)?\.aliyuncs\.com$/,
    keyVariable: 'DASHSCOPE_API_KEY',
    contextTokens: 30_000,
  },
  { label: 'Ollama', baseUrl: 'http://localhost:11434/v1', host: /:11434$/, contextTokens: 4096 },
];

export function serviceAt(baseUrl: string): Service | undefined {
  return SERVICES.find(({ host }) => host.test(new URL(baseUrl).host));
}
