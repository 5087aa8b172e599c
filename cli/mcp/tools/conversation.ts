import { createHash } from 'node:crypto';
import { z } from 'zod';
import { chatPath, pagePath } from '../../../controller/contract/addresses.ts';
import type { ConversationResult } from '../../../controller/contract/mcp.ts';
import type { ChatSnapshot } from '../../../controller/contract/wire.ts';
import { findApplication } from '../../client/applications.ts';
import { read } from '../../client/http.ts';
import { applicationField, defineTool, readsOnly } from '../tool.ts';
import { latestTurns } from '../turns.ts';

export const conversation = defineTool({
  name: 'hallvi_conversation',
  title: 'Read the conversation',
  description:
    "Reads the latest turns of an application's main conversation, whoever sent them. `waitingFor` says when it waits for the owner's approval or input. To learn how your own request ended, use hallvi_wait.",
  input: z.object({
    application_id: applicationField,
    turns: z.int().min(1).max(20).default(3).describe('How many of the latest turns to return.'),
    known: z
      .string()
      .max(64)
      .optional()
      .describe('A `revision` that you have read. If it still holds, the turns are left out.'),
  }),
  annotations: readsOnly,

  async run({ application_id, turns, known }, { controller, uiUrl, signal }): Promise<ConversationResult> {
    const { id: applicationId, mainChatId: chatId } = await findApplication(controller, application_id, signal);
    const path = `${chatPath(applicationId, chatId)}/messages?turns=${turns}`;
    const { body } = await read<ChatSnapshot>(controller, path, signal);
    const state = { status: body.status, waitingFor: body.waitingFor, worker: body.worker };
    const latest = latestTurns(body, turns);
    const revision = createHash('sha256')
      .update(JSON.stringify({ ...state, ...latest }))
      .digest('hex')
      .slice(0, 16);
    const unchanged = revision === known;
    return {
      controller,
      applicationId,
      chatId,
      page: uiUrl + pagePath(applicationId, chatId),
      readAt: new Date().toISOString(),
      revision,
      ...state,
      unchanged,
      ...(!unchanged && latest),
    };
  },
});
