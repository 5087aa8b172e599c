import { isDeepStrictEqual } from 'node:util';
import type { Recipe } from '../../contract/recipe.ts';
import type { DeploymentDetail, DeploymentItem, Deployments, RecipeChoice } from '../../contract/releases.ts';
import { readSteps } from '../../runtime/compose/deployment/steps.ts';
import type { Application } from '../../store/applications.ts';
import { executionsOfOperation, readOutput } from '../../store/executions.ts';
import { latestRequests } from '../../store/requests.ts';
import type { Store } from '../../store/store.ts';
import { refusedDeployments } from '../auto-deploy/attempts.ts';
import type { Backend } from '../feature.ts';
import { guardReportOf } from '../guard/report.ts';
import { deploy, restart, rollback, upgradeDatabase } from './commands.ts';
import { risksFoundBy } from './data-loss.ts';
import { dryRun } from './dry-run.ts';
import { linkUrl, runningLinks } from './links/addresses.ts';
import { callOf, findGuarded, latestDeployments, readRecipe, type StoredDeployment } from './queries.ts';
import { rollbackChoices, runningDeployment } from './running.ts';

export function deployments({ store, operator, links }: Backend, application: Application, count: number): Deployments {
  const running = runningDeployment(store, application);
  const { mainPort, further } = runningLinks(store, application);
  const linkAt = (port: number) => ({ url: linkUrl(port), problem: links.problem(port) });
  const choices = rollbackChoices(store, application);
  const latest = latestDeployments(store, application.id, count + 1);

  function item(deployment: StoredDeployment): DeploymentItem {
    const { id, kind, release, result, byGuard } = deployment;
    const execution = callOf(store, deployment);
    const { number, commit, branch, subject, source } = release;
    const unfinished = operator.status(execution) === 'working' ? 'running' : 'interrupted';
    return {
      id,
      kind,
      release: number,
      commit,
      branch,
      subject,
      source,
      ...(release.unpushed && { fromCheckout: true }),
      status: execution.finishedAt ? (result ?? 'unknown') : unfinished,
      current: id === running?.id,
      canRollBackTo: kind === 'deploy' && choices.all.some((choice) => choice.number === number),
      startedAt: execution.startedAt ?? execution.createdAt,
      finishedAt: execution.finishedAt,
      guard: guardReportOf(store, deployment),
      ...(byGuard && { byGuard: true, startedAt: byGuard.at, finishedAt: byGuard.at }),
    };
  }

  const rows = [...latest.map(item), ...refusedDeployments(store, application.id, count + 1)];
  const history = rows.toSorted((a, b) => b.startedAt.localeCompare(a.startedAt));

  return {
    current: running ? item(running) : null,
    rollsBackTo: choices.usual?.number ?? null,
    link: mainPort ? linkAt(mainPort) : null,
    endpoints: further.map(({ linkPort, ...endpoint }) => ({ ...endpoint, ...linkAt(linkPort) })),
    recipe: readRecipe(store, application.id),
    ...refusal(store, application),
    dataAtRisk: latest[0] ? risksFoundBy(store, latest[0]).map(({ text, advice }) => ({ text, advice })) : [],
    history: history.slice(0, count),
    hasEarlier: history.length > count,
  };
}

/** A call that was refused before the gate has no number, and leaves no deployment. */
function refusal(store: Store, { id, mainChatId }: Application): Pick<Deployments, 'refusal' | 'choices'> {
  const none = { refusal: null, choices: [] };
  const [request] = latestRequests(store, { applicationId: id, chatId: mainChatId }, 1);
  const [call] = request?.operationSeq ? executionsOfOperation(store, request.operationSeq, 1) : [];
  const ours = [
    deploy.name,
    dryRun.name,
    rollback.name,
    restart.name,
    upgradeDatabase.name,
    'update_images',
    'promote',
  ];
  if (call?.number !== null || call.status !== 'failed' || !ours.includes(call.tool)) return none;

  const choices: RecipeChoice[] = JSON.parse(call.result ?? '{}').choices ?? [];
  const saved = readRecipe(store, id);
  const isPicked = ({ recipe }: RecipeChoice) =>
    Object.entries(recipe).every(([field, value]) => isDeepStrictEqual(saved[field as keyof Recipe], value));
  return choices.some(isPicked) ? none : { refusal: call.summary, choices };
}

export function deploymentDetail(
  { store }: Backend,
  { id, applicationId, executionId, byGuard }: StoredDeployment,
): DeploymentDetail {
  if (byGuard) {
    const summary = findGuarded(store, applicationId, { rollbackId: id })?.guard?.verdict?.summary ?? null;
    return { summary, steps: readSteps(byGuard.output) };
  }
  const execution = callOf(store, { executionId });
  return { summary: execution.summary, steps: readSteps(readOutput(store, execution)) };
}
