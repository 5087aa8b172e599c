/** Puts on the server all that a deployment's job needs. Until the job starts, nothing that runs there is touched. */

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { PassThrough, Readable } from 'node:stream';
import type { HostAddress } from '../../../contract/owner.ts';
import type { Recipe } from '../../../contract/recipe.ts';
import { Refusal } from '../../../contract/refusal.ts';
import type { Host, ScriptOptions } from '../../../hosts/host.ts';
import { withParameters } from '../../../hosts/parameters.ts';
import { pipeBetween } from '../../../hosts/pipe.ts';
import { envFile } from '../../../vault/env-file.ts';
import { runtimeFor } from '../../index.ts';
import { pinImages } from '../images.ts';
import { stackPath } from '../names.ts';
import { addedFiles } from '../recipe/choose-files.ts';
import { addFiles } from '../recipe/commit-files.ts';
import type { Release } from '../release.ts';
import { residentFiles } from '../resident/files.ts';
import { composeConfig } from '../stack/compose-config.ts';
import { confine, confinedFile } from '../stack/confine.ts';
import { hostAccessOf, refuseUnapprovedAccess } from '../stack/host-access.ts';
import { repositoryMounts, repositoryPath } from '../stack/mounts.ts';
import { readOtherStacks, refuseWhatIsTaken } from '../stack/other-stacks.ts';
import { refusePrivileges } from '../stack/privileges.ts';
import { refuseUnscalable, withScale } from '../stack/scale.ts';
import { startFiles } from '../stack/start-files.ts';
import { applyUpgrades, readUpgrades, upgradeRecord } from '../stack/upgrades.ts';
import { readUnkeptInReplicas } from './data-risks.ts';
import { placeImages, withPromotedImages } from './promotion.ts';
import { releaseNoteFile, writeReleaseNote } from './release-note.ts';
import type { Deployment, DeploymentScripts } from './scripts.ts';
import { writeFilesScript } from './scripts.ts';
import type { StepLog } from './steps.ts';

interface Sending {
  host: Host;
  /** For the server that its images or its data come from. */
  open(address: HostAddress): Host;
  secrets: Record<string, string>;
  /** As remote/lib/registry.sh reads them. */
  logins: string;
  savedRecipe: Recipe;
  exportCommit(): Promise<{ folder: string; dispose(): Promise<void> }>;
  log: StepLog;
  signal: AbortSignal;
}

export async function sendDeployment(
  plan: Deployment & { scripts: DeploymentScripts },
  sending: Sending,
): Promise<void> {
  const { host, log, signal } = sending;
  if (plan.scripts.receive) {
    log.begin('Send the commit');
    await sendCommit(plan.release, plan.scripts.receive, sending);
  }

  log.begin('Read the Compose file');
  const { id, stack, release, scripts, confinement, imagesFrom } = plan;
  const secrets = envFile(sending.secrets);
  const { home, others, written, warnings } = await configure(host, scripts.configure, secrets, signal);
  log.write(warnings);
  const folder = `${home}/${stackPath(stack)}`;
  const releaseFolder = `${folder}/releases/${release.number}`;
  refuseUnapprovedAccess(release.recipe.hostAccess, hostAccessOf(written, { home, releaseFolder }));
  if (confinement) refusePrivileges(written, confinement, { home, releaseFolder });
  const own = confinement ? confine(written, confinement, { stack, releaseFolder }) : written;
  const { config: upgraded, upgrades } = applyUpgrades(own, readUpgrades(others), plan, releaseFolder);
  const unscaled = withPromotedImages(pinImages(upgraded, release.pins), stack, release);
  const scaling = { scale: plan.scale ?? {}, runtime: runtimeFor(plan.places) };
  refuseUnscalable(scaling.runtime, unscaled, release, scaling.scale);
  const config = withScale(unscaled, scaling.runtime, scaling.scale);
  for (const [name, { image }] of Object.entries(upgraded.services))
    if (image !== written.services[name]?.image)
      log.write(`${name} stays on ${image}, to which its data was upgraded.\n`);
  const otherStacks = readOtherStacks(others, stack, plan.adopts);
  refuseWhatIsTaken(config, release.recipe, otherStacks);

  const mounts = repositoryMounts(config, releaseFolder);
  // A secret that only a build reads is in no mount, and its file may be absent too.
  const secretFiles = Object.values(config.secrets).flatMap(({ file }) => repositoryPath(file, releaseFolder) ?? []);
  const paths = [...new Set([...mounts.map(({ path }) => path), ...secretFiles])];
  const input = Readable.from(paths.map((path) => `${path}\n`));
  const sums = paths.length > 0 ? (await run(host, scripts.checksums, { input, signal })).split('\n') : [];
  const checksums = new Map(paths.map((path, index) => [path, sums[index] ?? '']));

  const takenPorts = otherStacks.ports;
  const files = startFiles({
    id,
    stack,
    release,
    config,
    folder,
    mounts,
    checksums,
    takenPorts,
    ownPorts: otherStacks.ownPorts,
    domain: plan.domain,
    values: sending.secrets,
    envFile: secrets,
    upgraded: plan.upgrade?.service,
    unprivileged: confinement?.unprivileged,
    hasTwins: scripts.scratch !== undefined,
    scaling,
  });
  if (scripts.images) {
    log.begin('Place the images');
    const from = imagesFrom && sending.open(imagesFrom);
    log.write(await placeImages({ config, stack, release }, scripts.images, { host, from, signal }));
  }
  await sendBackup(plan, sending);
  const servers = (!plan.byGuard && plan.places?.map((place) => sending.open(place.host))) || [];
  const unkept = (await readUnkeptInReplicas(servers, stack, signal)).map(
    (it) => `${it.service}\t${it.what}\t${it.path}\n`,
  );
  log.end('done');
  // The job prints the log first, so that its output is the whole story even if Hallvi only collects it later.
  await run(
    host,
    writeFilesScript(stack, id, {
      ...files,
      ...(unkept.length > 0 && { 'unkept-in-replicas': unkept.join('') }),
      ...residentFiles(release, plan),
      ...(plan.byGuard && { job: scripts.job }),
      ...(confinement && confinedFile(own)),
      ...(scripts.scratch && { program: scripts.scratch.program }),
      upgrades: upgrades.map((it) => `${upgradeRecord(it)}\n`).join(''),
      ...(sending.logins && { logins: sending.logins }),
      [releaseNoteFile]: writeReleaseNote(plan, sending.savedRecipe),
      log: log.text(),
    }),
    { signal },
  );
}

async function sendCommit(release: Release, script: string, { host, exportCommit, signal }: Sending): Promise<void> {
  const { folder, dispose } = await exportCommit();
  try {
    await addFiles(folder, addedFiles(release.recipe));
    // Without the variable, macOS adds a ._ file beside each one.
    const tar = spawn('tar', ['--no-xattrs', '-czf', '-', '-C', folder, '.'], {
      env: { PATH: process.env.PATH, COPYFILE_DISABLE: '1' },
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    const exited = once(tar, 'exit').catch(() => [null]);
    // A process that has exited has its unread output thrown away, unless something is reading it.
    const input = tar.stdout.pipe(new PassThrough());
    await run(host, script, { input, signal }).catch((error) => {
      tar.kill();
      tar.stdout.destroy();
      throw error;
    });
    const [code] = await exited;
    if (code !== 0) throw new Refusal(409, 'tar could not pack the commit on this computer. Check its disk space.');
  } finally {
    await dispose();
  }
}

async function sendBackup(
  { fill, scripts }: Deployment & { scripts: DeploymentScripts },
  { host, open, log, signal }: Sending,
): Promise<void> {
  const { exportBackup, receiveBackup } = scripts.scratch ?? {};
  if (!fill || !exportBackup || !receiveBackup) return;
  log.begin('Send the backup');
  try {
    await pipeBetween(
      { host: open(fill.host), script: exportBackup },
      { host, script: receiveBackup },
      'The backup',
      signal,
    );
  } catch (error) {
    // If this fails too, the next deployment removes it.
    const discarding = withParameters(receiveBackup, { discards: true });
    await host.run(discarding, { signal: AbortSignal.timeout(10_000) }).catch(() => {});
    throw error;
  }
}

async function configure(host: Host, script: string, secrets: string, signal: AbortSignal) {
  const printed = await run(host, script, { input: Readable.from([secrets]), signal });
  const [home = '', others = '', ...rest] = printed.split('\n');
  const end = rest.lastIndexOf('}') + 1;
  return {
    home,
    others,
    written: composeConfig.parse(JSON.parse(rest.slice(0, end).join('\n'))),
    warnings: rest
      .slice(end)
      .map((line) =>
        line.replace(/^time="[^"]*" level=warning msg="(.*)"$/, 'Compose warns: $1').replaceAll('\\"', '"'),
      )
      .join('\n'),
  };
}

async function run(host: Host, script: string, options: ScriptOptions): Promise<string> {
  // Standard error may hold a login shell's noise, so the script's own is moved to its output.
  const { exitCode, stdout } = await host.run(`exec 2>&1\n${script}`, options);
  if (exitCode !== 0) throw new Refusal(409, stdout.trim() || `The server's shell exited with code ${exitCode}.`);
  return stdout;
}
