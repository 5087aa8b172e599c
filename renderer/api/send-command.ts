import { conversationRoutes } from '../../controller/contract/routes/conversations.ts';
import type { AppItem } from '../../controller/contract/wire.ts';
import type { CommandInputs } from '../../controller/features/index.ts';
import { call } from './call.ts';
import { awaitApproval } from './requested.ts';

/** A button is a request like any other, so its output is in the conversation. Its approval comes into view. */
export function sendCommand<Name extends keyof CommandInputs>(
  { id, mainChatId }: AppItem,
  command: Name,
  input: CommandInputs[Name],
  requestKey: string = crypto.randomUUID(),
): Promise<void> {
  const body = { command, input, requestKey };
  awaitApproval(requestKey);
  return call(conversationRoutes.send, { applicationId: id, chatId: mainChatId, body });
}

/** Resolves with the request's key once it is under way or waits. Rejects if the command is refused before the gate. */
export async function submitCommand<Name extends keyof CommandInputs>(
  application: AppItem,
  command: Name,
  input: CommandInputs[Name],
): Promise<string> {
  const request = { applicationId: application.id, chatId: application.mainChatId, requestKey: crypto.randomUUID() };
  await sendCommand(application, command, input, request.requestKey);
  for (;;) {
    const { status, failure, evidence, behind } = await call(conversationRoutes.outcome, request);
    if (status === 'failed') throw new Error(failure ?? 'It failed.');
    if (behind || evidence.length > 0 || (status !== 'queued' && status !== 'working')) return request.requestKey;
    await new Promise((resume) => setTimeout(resume, 200));
  }
}
