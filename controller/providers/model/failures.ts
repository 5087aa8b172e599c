import { head } from '../../contract/text.ts';
import { localNetworkAdvice } from '../../hosts/local-network.ts';
import { ModelFailure, type ModelFailureKind } from './model.ts';

const advice: Record<ModelFailureKind, string> = {
  credit:
    'The model account is out of credit or over its usage limit. The owner can add credit, or connect another model in Hallvi’s settings.',
  login:
    'The model provider refused the login. The owner can enter a new API key, or sign in again, in Hallvi’s settings.',
  'rate-limit':
    'The model provider’s rate limit was reached, and retrying did not help. Wait a few minutes, then send a new request.',
  unreachable:
    'The model could not be reached, and retrying did not help. Check the network and the model server, then send a new request.',
  overflow:
    'The conversation does not fit the model’s context, even shortened. The owner can choose a larger model, or set its context size in Hallvi’s settings.',
  'no-tools':
    'This model, or its server, cannot call tools. The owner can choose another model in Hallvi’s settings. llama.cpp needs --jinja, and vLLM --enable-auto-tool-choice.',
  refused:
    'The model provider declined to answer because of something in this conversation, which may be text from a log or a file. The settings are not at fault. The owner can connect another model, and built-in commands such as /run need none.',
  setup:
    'The model provider rejected the request. The owner should check the model’s name and address in Hallvi’s settings.',
};

export interface ProviderError {
  message: string;
  /** The HTTP status of the last answer, if there was one. */
  status: number | undefined;
  /** The provider's word for why the reply ended. */
  stopReason: string | undefined;
  overflow: boolean;
  transient: boolean;
  /** Why no answer came, which the provider's library leaves out of its message. */
  networkError?: unknown;
}

export function explainModelError(error: ProviderError): ModelFailure {
  const kind = classify(error);
  return new ModelFailure(
    kind,
    `${advice[kind]}${localNetworkAdvice(error.networkError)} The provider said: ${head(error.message, 500)}`,
  );
}

function classify({ message, status = 0, stopReason = '', overflow, transient }: ProviderError): ModelFailureKind {
  if (status === 402 || /insufficient_quota|exceeded your current quota|credit balance|usage_limit/i.test(message))
    return 'credit';
  if (status === 429) return 'rate-limit';
  if (overflow) return 'overflow';
  if (/not support tools|support tool use|--jinja|enable-auto-tool-choice/.test(message)) return 'no-tools';
  if (/refusal|sensitive|content_filter/.test(stopReason) || /content_filter|invalid_prompt|was flagged/.test(message))
    return 'refused';
  if (status === 401 || status === 403 || (!transient && /OAuth|not configured/i.test(message))) return 'login';
  if (status >= 500 || (status < 400 && transient)) return 'unreachable';
  return 'setup';
}
