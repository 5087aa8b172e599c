import { useLocation } from 'wouter';
import type { AppItem } from '../../controller/contract/wire.ts';
import type { CommandInputs } from '../../controller/features/index.ts';
import { sendCommand } from './send-command.ts';

export type Send = <Name extends keyof CommandInputs>(name: Name, input: CommandInputs[Name]) => Promise<void>;

/** Sends a command, and goes to the conversation that has its approval. */
export function useSend(application: AppItem): Send {
  const [, navigate] = useLocation();
  return async (name, input) => {
    await sendCommand(application, name, input);
    navigate(`/applications/${application.id}`);
  };
}
