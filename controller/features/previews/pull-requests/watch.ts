/** Follows one application's pull requests. Polling and commenting run side by side, so a failing comment holds up no preview. */
import { messageOf, Refusal } from '../../../contract/refusal.ts';
import type { Services } from '../../../operator/command.ts';
import type { Operator } from '../../../operator/operator.ts';
import { RateLimit } from '../../../providers/github/client.ts';
import { putComment } from '../../../providers/github/comments.ts';
import { findPullRequest, listOpenPullRequests, type Page } from '../../../providers/github/open-pull-requests.ts';
import { getApplication } from '../../../store/applications.ts';
import { getDeploymentSettings } from '../../../store/deployment-settings.ts';
import { commentOf, markerOf } from './comment.ts';
import { advance, askForPreview, nextInLine, noteHeads } from './progress.ts';
import { follow, forget, listFollowed, saveProblem } from './queries.ts';
import { openRepository } from './repository.ts';
import type { Status } from './status.ts';

export interface Watch {
  /** Acts on a change in the store. */
  update(): void;
  close(): void;
}

export function startWatch(services: Services, operator: Operator, applicationId: string): Watch {
  const { store, vault, log } = services;
  const ended = new AbortController();
  const { signal } = ended;
  const application = () => getApplication(store, applicationId);
  /** After a failure, polling or commenting is tried again only at the next interval. */
  const problems: { polling?: string; commenting?: string } = {};
  /** When a comment last failed. It then goes last, so that a locked pull request holds up no other. */
  const failedAt = new Map<number, number>();
  let pages: Page[] = [];
  let timer: NodeJS.Timeout | undefined;
  let [isPolling, isCommenting, mayComment, limitedUntil] = [false, false, false, 0];

  async function poll(): Promise<void> {
    clearTimeout(timer);
    isPolling = true;
    try {
      if (Date.now() >= limitedUntil) {
        await readHeads();
        // Only now, so that the commit is the newest.
        const next = nextInLine(store, operator, application(), advance(store, application()));
        if (next) askForPreview(store, operator, application(), next);
        report('polling', undefined);
      }
    } catch (error) {
      if (!signal.aborted) report('polling', `Hallvi could not read the pull requests. ${explain(error)}`);
    } finally {
      isPolling = false;
      if (!signal.aborted) timer = setTimeout(startPoll, intervalMs());
    }
    mayComment = true;
    if (!signal.aborted) update();
  }

  async function readHeads(): Promise<void> {
    const { api, repository } = openRepository(services, application(), signal);
    pages = await listOpenPullRequests(api, repository, pages);
    signal.throwIfAborted();
    const pulls = pages.flatMap((page) => page.pulls);
    const listed = new Set(pulls.map(({ number }) => number));
    // The list can miss one, so none is ended before GitHub says that it is closed.
    for (const { number, state } of listFollowed(store, applicationId)) {
      if (state !== 'open' || listed.has(number)) continue;
      const found = await findPullRequest(api, repository, number);
      signal.throwIfAborted();
      if (found?.state === 'open') pulls.push(found);
      else follow(store, applicationId, { number, state: found?.state ?? 'closed' });
    }
    noteHeads(store, application(), pulls);
  }

  function update(): void {
    const statuses = advance(store, application());
    for (const status of isCommenting ? [] : statuses)
      if (status.isOver && !isOutdated(status)) forget(store, applicationId, status.pull.number);
    if (Date.now() < limitedUntil) return;
    if (!isPolling && !problems.polling && nextInLine(store, operator, application(), statuses)) startPoll();
    if (isPolling || isCommenting || !mayComment) return;
    const lastFailure = ({ pull }: Status) => failedAt.get(pull.number) ?? 0;
    const [outdated] = statuses.filter(isOutdated).toSorted((a, b) => lastFailure(a) - lastFailure(b));
    if (outdated) comment(outdated).catch(logFault);
    else report('commenting', undefined);
  }

  async function comment(status: Status): Promise<void> {
    const { repository, number, comment: before } = status.pull;
    const text = commentOf(status);
    isCommenting = true;
    try {
      const { api } = openRepository(services, application(), signal);
      follow(store, applicationId, { number, comment: before ?? {} });
      const id = await putComment(api, { repository, number, marker: markerOf(applicationId), text, id: before?.id });
      signal.throwIfAborted();
      follow(store, applicationId, { number, comment: { id, text } });
      failedAt.delete(number);
    } catch (error) {
      if (signal.aborted) return;
      mayComment = false;
      failedAt.set(number, Date.now());
      report('commenting', `Hallvi could not comment on pull request #${number}. ${explain(error)}`);
      if (status.isOver && !isTransient(error)) forget(store, applicationId, number);
    } finally {
      isCommenting = false;
    }
    update();
  }

  function explain(error: unknown): string {
    if (error instanceof RateLimit) limitedUntil = error.until;
    if (!(error instanceof Refusal)) logFault(error);
    return vault.redact(messageOf(error));
  }

  function report(work: keyof typeof problems, problem: string | undefined): void {
    problems[work] = problem;
    saveProblem(store, applicationId, problems.polling ?? problems.commenting);
  }

  const intervalMs = () => getDeploymentSettings(store, applicationId).intervalSeconds * 1_000;
  const logFault = (error: unknown) => log('Pull requests could not be followed', error);
  const startPoll = () => void poll().catch(logFault);

  startPoll();
  return {
    update,
    close() {
      ended.abort();
      clearTimeout(timer);
    },
  };
}

const isTransient = (error: unknown): boolean =>
  error instanceof RateLimit || (error instanceof Refusal && error.status === 503);

/** Whether its comment has to be written. A pull request that ended before it had one gets none. */
const isOutdated = (status: Status): boolean =>
  status.pull.comment ? status.pull.comment.text !== commentOf(status) : !status.isOver;
