import type { LoginItem } from '../contract/desktop.ts';
import type { Launch } from '../contract/launch.ts';
import type { Route } from '../contract/route.ts';
import type { OwnerAccess } from '../http/owner-access.ts';
import type { Answering, Handler, RouteRequest } from '../http/route.ts';
import type { Command, Services } from '../operator/command.ts';
import type { Operator } from '../operator/operator.ts';
import type { Application } from '../store/applications.ts';
import { getApplication } from '../store/applications.ts';
import type { Conversation } from '../store/conversations.ts';
import { getConversation } from '../store/conversations.ts';
import { type Execution, getExecution } from '../store/executions.ts';
import type { Keyring } from '../vault/key.ts';
import type { Watcher } from './auto-deploy/watcher.ts';
import type { Schedule } from './checks/schedule.ts';
import type { PhonePort } from './phone/port.ts';
import type { Links } from './releases/links/listeners.ts';
import type { TrafficCollector } from './traffic/collector.ts';

/** What routes and views read from and act on. */
export interface Backend extends Services {
  operator: Operator;
  watcher: Watcher;
  links: Links;
  traffic: TrafficCollector;
  checks: Schedule;
  owner: OwnerAccess;
  phonePort: PhonePort;
  /** How this Hallvi's CLI is started. */
  cli: Launch;
  /** The owner's environment. */
  env: NodeJS.ProcessEnv;
  /** Present when the desktop app runs this controller. */
  loginItem?: LoginItem;
  notificationProblem?(): string | null;
  keyring?: Keyring;
  /** Closes this controller and starts another on the same folder. */
  startAgain(): void;
}

/** What each folder beside this file exports from its index.ts. */
export interface Feature {
  commands: readonly Command[];
  handlers: readonly Handler<Backend>[];
}

/** Its result is answered as JSON, and nothing as `{}`. It refuses by throwing a Refusal. */
export function handle<Declared extends Route>(
  route: Declared,
  answer: (request: RouteRequest<Declared>, backend: Backend) => Answering<Declared>,
): Handler<Backend> {
  return { route, answer };
}

export function applicationOf({ params }: { params: { applicationId: string } }, { store }: Backend): Application {
  return getApplication(store, params.applicationId);
}

export function executionOf(
  request: { params: { applicationId: string; executionId: string } },
  backend: Backend,
): Execution {
  return getExecution(backend.store, applicationOf(request, backend).id, request.params.executionId);
}

export function conversationOf(
  request: { params: { applicationId: string; chatId: string } },
  backend: Backend,
): Conversation {
  return getConversation(backend.store, {
    applicationId: applicationOf(request, backend).id,
    chatId: request.params.chatId,
  });
}
