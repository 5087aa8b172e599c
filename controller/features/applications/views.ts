import { userInfo } from 'node:os';
import { limits } from '../../contract/limits.ts';
import type { HostAddress } from '../../contract/owner.ts';
import type { AppItem, Inspection, RecordItem } from '../../contract/wire.ts';
import type { Application } from '../../store/applications.ts';
import { openCards } from '../../store/cards.ts';
import { listConversations } from '../../store/conversations.ts';
import { countGatedExecutions, latestGatedExecutions } from '../../store/executions.ts';
import { getProject } from '../../store/projects.ts';
import { activeRecords, type StoredRecord } from '../../store/records.ts';
import { branchWatch } from '../auto-deploy/view.ts';
import { conditionOf } from '../checks/condition.ts';
import {
  approvalAttention,
  inputAttention,
  interruptedAttention,
  waitingCalls,
  waitingFor,
} from '../conversations/attention.ts';
import { evidence } from '../conversations/evidence.ts';
import type { Backend } from '../feature.ts';
import { runningDeployment, stackSummary } from '../releases/running.ts';

export function appItem({ store }: Backend, application: Application): AppItem {
  const { id, name, repositoryUrl, address, permissionMode, mainChatId } = application;
  const stack = stackSummary(store, application);
  const condition = conditionOf(store, application);
  const { projectId, environment, parentId } = application;
  const project = projectId && { id: projectId, name: getProject(store, projectId).name, environment, parentId };
  const source = repositoryName(repositoryUrl);
  return { id, name, source, condition, stack, address, permissionMode, mainChatId, ...(project && { project }) };
}

export function inspection(backend: Backend, application: Application): Inspection {
  const { store, operator } = backend;
  const { id, name, repositoryUrl, permissionMode, host, createdAt, updatedAt } = application;
  const main = { applicationId: id, chatId: application.mainChatId };
  const conversations = listConversations(store, id);
  const records = activeRecords(store, id);
  const executions = latestGatedExecutions(store, id, limits.inspectedExecutions);
  const alive = operator.isAlive();
  const { mode, branch, paused, watching, latest, blocked } = branchWatch(backend, application);
  const deployed = runningDeployment(store, application)?.release.commit ?? null;

  return {
    application: { id, name, repositoryUrl, permissionMode, host: host && hostItem(host), createdAt, updatedAt },
    condition: conditionOf(store, application),
    conversations: conversations.map(({ chatId, title, kind, archivedAt }) => ({
      id: chatId,
      title,
      kind,
      archivedAt,
    })),
    main: {
      chatId: main.chatId,
      status: alive ? operator.status(main) : null,
      waitingFor: waitingFor(backend, main),
      worker: { alive },
    },
    attention: [
      ...conversations.flatMap((chat) => waitingCalls(backend, chat)).map(approvalAttention),
      ...openCards(store, id).map((card) => ({
        ...inputAttention(backend, card, [card]),
        requestedAt: card.requestedAt,
      })),
      ...conversations.filter((chat) => operator.status(chat) === 'interrupted').map(interruptedAttention),
    ],
    deployment: { mode, branch, paused, watching, deployed, latest, blocked },
    records: records.slice(0, limits.inspectedRecords).map(recordItem),
    recordsOmitted: Math.max(0, records.length - limits.inspectedRecords),
    executions: executions.map((execution) => evidence(backend, execution)),
    executionsOmitted: countGatedExecutions(store, id) - executions.length,
  };
}

export function recordItem({
  id,
  title,
  status,
  role,
  nextStep,
  url,
  establishedAt,
  updatedAt,
}: StoredRecord): RecordItem {
  return { id, title, status, role, views: ['overview'], nextStep, url, establishedAt, updatedAt };
}

function hostItem(host: HostAddress): Inspection['application']['host'] {
  const { address, user, port } =
    host.kind === 'ssh' ? host : { address: 'localhost', user: userInfo().username, port: 0 };
  const { provider = null, serverId = null } = host.kind === 'ssh' ? host : {};
  return { kind: host.kind, address, user, port, provider, serverId };
}

/** A repository as "owner/name". */
function repositoryName(repositoryUrl: string | null): string {
  return (repositoryUrl ?? '')
    .replace(/(\.git)?\/*$/, '')
    .split(/[/:]/)
    .slice(-2)
    .join('/');
}
