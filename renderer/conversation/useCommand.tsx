import { type ReactNode, useState } from 'react';
import type { OwnerApplication } from '../../controller/contract/owner.ts';
import { sendCommand, submitCommand } from '../api/send-command.ts';
import type { Send } from '../api/useSend.ts';
import { Problem } from '../components/Problem.tsx';
import { Progress } from './Progress.tsx';

interface Commanding {
  /** For a button. */
  send: Send;
  /** For a form. It rejects if the command is refused before the gate, so that the form keeps what was typed. */
  submit: Send;
  /** The last command's approval, progress or failure. */
  progress: ReactNode;
}

/** Sends commands from a screen, and follows them there. */
export function useCommand(application: OwnerApplication): Commanding {
  const [requestKey, setRequestKey] = useState<string | null>(null);
  const [problem, setProblem] = useState<string | null>(null);

  function forget(): void {
    setProblem(null);
    setRequestKey(null);
  }

  return {
    async submit(name, input) {
      forget();
      setRequestKey(await submitCommand(application, name, input));
    },
    send(name, input) {
      const key = crypto.randomUUID();
      forget();
      return sendCommand(application, name, input, key).then(
        () => setRequestKey(key),
        (error) => setProblem(error.message),
      );
    },
    progress: requestKey ? <Progress application={application} requestKey={requestKey} /> : <Problem text={problem} />,
  };
}
