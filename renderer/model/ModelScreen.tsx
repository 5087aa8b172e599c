import { type ReactNode, useId, useState } from 'react';
import { assumedContextWindows, leastContextWindow, type ModelProvider } from '../../controller/contract/model.ts';
import { modelRoutes } from '../../controller/contract/routes/model.ts';
import { call } from '../api/call.ts';
import { useOverview } from '../api/overview.ts';
import { useRead } from '../api/useRead.ts';
import { Choices } from '../components/Choices.tsx';
import { ConfirmButton } from '../components/Confirm.tsx';
import { Field } from '../components/Field.tsx';
import { Form } from '../components/Form.tsx';
import { Page } from '../components/Page.tsx';
import { Status } from '../components/Status.tsx';
import { ChatGptSignIn } from './ChatGptSignIn.tsx';

export const modelProviderLabels: Record<ModelProvider, string> = {
  chatgpt: 'ChatGPT sign-in',
  anthropic: 'Anthropic',
  openai: 'OpenAI',
  openrouter: 'OpenRouter',
  'openai-compatible': 'OpenAI-compatible URL',
};

export function ModelScreen(): ReactNode {
  const { model } = useOverview();
  const [provider, setProvider] = useState(model?.provider ?? 'chatgpt');
  return (
    <Page
      title={model ? 'Model' : 'Connect a model'}
      lead="Pi thinks with the model you choose. Built-in commands, such as /run, need none."
    >
      <Choices label="Provider" options={modelProviderLabels} value={provider} onChange={setProvider} />
      {provider === 'chatgpt' && <ChatGptSignIn />}
      <ModelForm key={provider} provider={provider} />
    </Page>
  );
}

function ModelForm({ provider }: { provider: ModelProvider }): ReactNode {
  const connected = useOverview().model;
  const current = connected?.provider === provider ? connected : undefined;
  const compatible = provider === 'openai-compatible';
  const [model, setModel] = useState(current?.model ?? '');
  const [baseUrl, setBaseUrl] = useState(current?.baseUrl ?? '');
  const [contextWindow, setContextWindow] = useState(String(current?.contextWindow ?? ''));
  const [apiKey, setApiKey] = useState('');
  const [answered, setAnswered] = useState(false);
  const catalog = useRead(modelRoutes.catalog, { provider }).answer?.models;
  const catalogId = useId();
  const unlisted = compatible || (model.trim() !== '' && catalog?.every(({ id }) => id !== model.trim()));
  const served = current?.servedContextWindow;

  async function connect(): Promise<void> {
    setAnswered(false);
    await call(modelRoutes.testAndConnect, {
      body: {
        provider,
        model,
        baseUrl,
        apiKey,
        contextWindow: unlisted !== false && contextWindow ? Number(contextWindow) : undefined,
      },
    });
    setApiKey('');
    setAnswered(true);
  }

  const actions = current && (
    <>
      <ConfirmButton label="Disconnect" title="Disconnect the model?" onConfirm={() => call(modelRoutes.disconnect)}>
        <p>
          Hallvi forgets its settings and its key or sign-in. Pi cannot answer until you connect one again; buttons and
          commands go on working.
        </p>
      </ConfirmButton>
      <span role="status">{answered && <Status tone="good">{current.model} answered with a tool call</Status>}</span>
    </>
  );

  return (
    <Form submit="Save and test" onSubmit={connect} actions={actions}>
      {compatible && (
        <Field
          label="Base URL"
          hint="For Ollama, http://127.0.0.1:11434/v1. For llama.cpp, http://127.0.0.1:8080/v1."
          required
          value={baseUrl}
          onChange={setBaseUrl}
        />
      )}
      {provider !== 'chatgpt' && (
        <Field
          label="API key"
          hint="Sealed on this computer, and sent to this provider only."
          placeholder={
            current ? 'Leave empty to keep what is saved' : compatible ? 'If the server wants one' : undefined
          }
          type="password"
          value={apiKey}
          onChange={setApiKey}
        />
      )}
      <Field
        label="Model"
        hint="It must be able to call tools. It is saved only if it passes a test of that."
        required
        list={catalogId}
        value={model}
        onChange={setModel}
      />
      <datalist id={catalogId}>
        {catalog?.map(({ id, name }) => (
          <option key={id} value={id} label={name} />
        ))}
      </datalist>
      {unlisted && (
        <Field
          label="Context size in tokens"
          hint={
            compatible
              ? 'Leave it empty for Ollama and llama.cpp, which report theirs. For another server, give it as that is set up.'
              : 'Hallvi does not know this model, and assumes the size shown unless you give another.'
          }
          min={leastContextWindow}
          type="number"
          placeholder={String(served ?? assumedContextWindows[provider])}
          value={contextWindow}
          onChange={setContextWindow}
        />
      )}
    </Form>
  );
}
