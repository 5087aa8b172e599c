import type { Approval, Overview, OwnerApplication } from '../../contract/owner.ts';
import { version } from '../../contract/version.ts';
import { mayCallInPreview } from '../../operator/command.ts';
import { unsealCall } from '../../operator/sealed-call.ts';
import { directCommands, slashWords } from '../../operator/slash.ts';
import { type Application, listApplications } from '../../store/applications.ts';
import { openCards } from '../../store/cards.ts';
import { listConversations } from '../../store/conversations.ts';
import { listDowntimes } from '../../store/downtimes.ts';
import type { Execution } from '../../store/executions.ts';
import { requestsOfOperation } from '../../store/requests.ts';
import { readSetting } from '../../store/settings.ts';
import { endedIncidents, openIncidents } from '../checks/queries/incidents.ts';
import { troublesOf } from '../checks/troubles.ts';
import { waitingCalls } from '../conversations/attention.ts';
import type { Backend } from '../feature.ts';
import { waitingHandoffs } from '../handoffs/views.ts';
import { runningDeployment } from '../releases/running.ts';
import { alertProblems } from '../resident/views.ts';
import { sampleCommand } from '../sample/install.ts';
import { appItem } from './views.ts';

/** Everything that needs the owner, and the state of each application. It holds calls verbatim: for the owner only. */
export function overview(backend: Backend): Overview {
  return {
    version,
    applications: listApplications(backend.store).map((application) => ownerApplication(backend, application)),
    model: backend.model.choice(),
    chatGpt: backend.model.chatGpt(),
    builtIns: slashWords(backend.commands),
    commands: directCommands(backend.commands).map((command) => ({
      name: command.name,
      slash: command.slash.words,
      help: command.slash.help,
      inPreviews: mayCallInPreview(command),
    })),
    hasPassphrase: backend.owner.hasPassphrase(),
    alertProblems: alertProblems(backend.store),
  };
}

function ownerApplication(backend: Backend, application: Application): OwnerApplication {
  const { store, operator } = backend;
  const { id, repositoryUrl, host, bypassUntil, lastingMode, releasesAsk, mainChatId } = application;
  const conversations = listConversations(store, id).map((chat) => ({ ...chat, status: operator.status(chat) }));
  const release = runningDeployment(store, application)?.release;
  return {
    ...appItem(backend, application),
    repositoryUrl,
    host,
    bypassUntil,
    lastingMode,
    releasesAsk,
    status: operator.status({ applicationId: id, chatId: mainChatId }),
    approvals: conversations
      .flatMap((chat) => waitingCalls(backend, chat))
      .flatMap((call) => approval(backend, call) ?? []),
    cards: openCards(store, id),
    incidents: [...openIncidents(store, id), ...endedIncidents(store, id, 3)],
    troubles: troublesOf(store, application),
    isReleased: release !== undefined,
    release: release ? { number: release.number, commit: release.commit } : null,
    downtimes: listDowntimes(store, id),
    interruptedChatIds: conversations.filter(({ status }) => status === 'interrupted').map(({ chatId }) => chatId),
    handoffs: waitingHandoffs(backend, id),
    conversations: conversations.map(({ chatId, applicationId: _, ...fields }) => ({ id: chatId, ...fields })),
    sampleCommand: readSetting(store, 'sampleApplicationId') === id ? sampleCommand(backend.stateDir) : null,
  };
}

function approval(backend: Backend, execution: Execution): Approval | undefined {
  const { id: executionId, applicationId, chatId, tool, waitReason, createdAt } = execution;
  const { preview, identity } = unsealCall(backend, execution) ?? {};
  const askedBy = requestsOfOperation(backend.store, execution.operationSeq).map(({ origin, text, requestKey }) => ({
    origin,
    text,
    requestKey,
  }));
  return (
    preview && {
      ...preview,
      executionId,
      applicationId,
      chatId,
      tool,
      reason: waitReason ?? '',
      askedBy,
      requestedAt: createdAt,
      canRemember: identity !== undefined,
    }
  );
}
