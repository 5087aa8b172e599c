/** Works out the release that a promotion makes: another application's commit and images, with this one's recipe and values. */
import type { HostAddress } from '../../contract/owner.ts';
import { Refusal } from '../../contract/refusal.ts';
import { clipped } from '../../contract/text.ts';
import { isSameRepository } from '../../providers/git/address.ts';
import {
  type BuildSettings,
  buildSettingsOf,
  inspectImages,
  readBuildSettings,
} from '../../runtime/compose/deployment/promotion.ts';
import type { Release } from '../../runtime/compose/release.ts';
import { type Application, listApplications } from '../../store/applications.ts';
import { applicationEnvironment } from '../../vault/environment.ts';
import { listPreviews } from '../previews/queries.ts';
import type { ReleaseContext } from '../releases/context.ts';
import { hostOf, serverOf } from '../releases/running.ts';
import { readRelease } from '../releases/source/next-release.ts';
import { idsOf, readRunningImages } from './running-images.ts';

export interface Promotion {
  source: Application;
  release: Release;
  imagesFrom?: HostAddress;
  /** A sentence for each way in which a build here would have differed. */
  differences: string[];
  /** A sentence for each database whose image is not promoted. */
  notes: string[];
  /** A reason to ask in every mode. */
  insists?: string;
}

export async function readPromotion(context: ReleaseContext, wanted: string): Promise<Promotion> {
  const { hosts, application, stop, quit } = context;
  const signal = AbortSignal.any([stop, quit]);
  const host = hostOf(application);
  const source = findSource(context, wanted);
  const running = await readRunningImages({ ...context, application: source });
  const pulled = running.images.filter(({ isOwn }) => !isOwn);
  const isElsewhere = serverOf(running.host) !== serverOf(host);
  const [{ release, config, insists }, builtWith, here, there] = await Promise.all([
    readRelease(context, { from: { application: source, release: running.release } }),
    readBuildSettings(hosts.open(running.host), running.stack, signal),
    inspectImages(
      hosts.open(host),
      pulled.map(({ name }) => name),
      signal,
    ),
    isElsewhere && inspectImages(hosts.open(running.host), [], signal),
  ]);
  if (there && there.architecture !== here.architecture)
    throw new Refusal(
      409,
      `The images of ${source.name} are for ${there.architecture}, and this server is ${here.architecture}. Send /deploy ${release.commit.slice(0, 12)} to build them here.`,
    );

  const unlike = pulled.filter(({ id, service }, index) => here.ids[index] !== id && service in config.services);
  // A database's image follows its data, and changes only with a backup before it.
  const images = idsOf([
    ...running.images.filter(({ isOwn }) => isOwn),
    ...unlike.filter(({ isBacking }) => !isBacking),
  ]);
  const wouldBuild = buildSettingsOf(config, applicationEnvironment(context, release.recipe).values);
  const lacking = [...Object.keys(wouldBuild), release.recipe.service].find((service) => !images[service]);
  if (lacking)
    throw new Refusal(
      409,
      `${source.name} has no image of its own for the service ${lacking}, since its recipe differs. Send /deploy ${release.commit.slice(0, 12)} to build it.`,
    );
  return {
    source,
    insists,
    release: { ...release, images, promotedFrom: source.name },
    imagesFrom: isElsewhere ? running.host : undefined,
    differences: differencesBetween(builtWith, wouldBuild, source.name),
    notes: unlike
      .filter(({ isBacking }) => isBacking)
      .map(
        ({ service, name }) =>
          `${service} holds data, so it runs this server’s own ${name}, and not the one of ${source.name}.`,
      ),
  };
}

/** By its id or name, by its environment in the project, or by what a preview was asked for. */
function findSource({ store, application }: ReleaseContext, wanted: string): Application {
  const all = listApplications(store);
  const inProject = all.filter(({ projectId }) => projectId && projectId === application.projectId);
  const previews = listPreviews(store).filter(({ ref, state }) => ref === wanted && state === 'ready');
  const lower = wanted.normalize().toLowerCase();
  const source =
    inProject.find(({ environment }) => environment === lower) ??
    all.find(({ id, name }) => id === lower || name.toLowerCase() === lower) ??
    inProject.find(({ id }) => previews.some(({ applicationId }) => applicationId === id));
  if (!source) {
    const names = inProject
      .filter(({ id }) => id !== application.id)
      .map(({ environment, name }) => environment ?? name);
    const choices =
      names.length > 0 ? `The project has: ${names.join(', ')}.` : 'Add an environment, or start a preview, first.';
    throw new Refusal(
      404,
      `There is no environment, preview or application "${clipped(wanted, 80)}" to promote. ${choices}`,
    );
  }
  if (source.id === application.id)
    throw new Refusal(
      409,
      `That is this application. Send /promote to the one that is to get the release, and name where it comes from.`,
    );
  const isRelated = application.repositoryUrl
    ? isSameRepository(source.repositoryUrl, application.repositoryUrl)
    : inProject.includes(source) && !source.repositoryUrl;
  if (!isRelated) throw new Refusal(409, `${source.name} is not made from the same repository as ${application.name}.`);
  return source;
}

function differencesBetween(was: BuildSettings, would: BuildSettings, source: string): string[] {
  const shown = (value: string | undefined) => (value === undefined ? 'not set' : JSON.stringify(value));
  return Object.entries(would).flatMap(([service, here]) => {
    const there = was[service] ?? {};
    return Object.keys({ ...there, ...here })
      .filter((setting) => there[setting] !== here[setting])
      .map(
        (setting) =>
          `For ${service}, ${setting} differs. The image keeps the one of ${source}, ${shown(there[setting])}. Here it is ${shown(here[setting])}.`,
      );
  });
}
