import { type ReactNode, useState } from 'react';
import { modelRoutes } from '../../controller/contract/routes/model.ts';
import { call } from '../api/call.ts';
import { useOverview } from '../api/overview.ts';
import { Field } from '../components/Field.tsx';
import { Form } from '../components/Form.tsx';
import { Problem } from '../components/Problem.tsx';
import { Status } from '../components/Status.tsx';
import { useAction } from '../components/useAction.ts';

export function ChatGptSignIn(): ReactNode {
  const { chatGpt } = useOverview();
  const { busy, problem, run } = useAction();
  const [url, setUrl] = useState('');

  if (chatGpt.state === 'waiting') {
    return (
      <section className="panel waiting stack" aria-label="ChatGPT sign-in">
        <p>
          <a href={chatGpt.url} target="_blank" rel="noreferrer">
            Open OpenAI’s sign-in page
          </a>
          , then come back here.
        </p>
        <Form submit="Finish sign-in" onSubmit={() => call(modelRoutes.finishChatGptSignIn, { body: { url } })}>
          <Field label="If the last page does not load, paste its address" required value={url} onChange={setUrl} />
        </Form>
      </section>
    );
  }
  return (
    <div className="stack">
      <Problem text={problem ?? (chatGpt.state === 'failed' ? chatGpt.error : null)} />
      <div className="row">
        <button
          type="button"
          className="button"
          disabled={busy}
          onClick={() => run(() => call(modelRoutes.startChatGptSignIn))}
        >
          {chatGpt.state === 'signed-in' ? 'Sign in again' : 'Sign in with ChatGPT'}
        </button>
        {chatGpt.state === 'signed-in' && <Status tone="good">Signed in</Status>}
      </div>
    </div>
  );
}
