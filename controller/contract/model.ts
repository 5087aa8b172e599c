export const modelProviders = ['chatgpt', 'anthropic', 'openai', 'openrouter', 'openai-compatible'] as const;
export type ModelProvider = (typeof modelProviders)[number];

export interface ModelChoice {
  provider: ModelProvider;
  model: string;
  baseUrl?: string;
  contextWindow?: number;
}

export type ChatGptSignIn =
  { state: 'signed-out' | 'signed-in' } | { state: 'waiting'; url: string } | { state: 'failed'; error: string };
