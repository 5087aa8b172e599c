/** Changes what an imported store says about the computer that it came from. */
import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import type { SshAddress } from '../../contract/owner.ts';
import { keyPassphraseName, keyPassphraseScope } from '../../hosts/hosts.ts';
import { ownKeyFile } from '../../hosts/ssh/key-pairs.ts';
import { type Application, changeApplication, listApplications } from '../../store/applications.ts';
import { changeDeploymentSettings, getDeploymentSettings } from '../../store/deployment-settings.ts';
import { listServers, saveServer } from '../../store/servers.ts';
import { readSetting, writeSetting } from '../../store/settings.ts';
import type { Store } from '../../store/store.ts';
import { installSample } from '../sample/install.ts';
import { forgetObserved, renameSecret } from './queries.ts';

interface Computer {
  stateDir: string;
  home: string;
}

/** Returns what the owner should know, in sentences. */
export function adaptToThisComputer(store: Store, old: Computer, here: Computer): string[] {
  const moved = (path: string) =>
    !existsSync(path) && path.startsWith(`${old.home}/`) ? join(here.home, path.slice(old.home.length)) : path;

  for (const server of listServers(store)) {
    const { host } = server;
    if (host.kind !== 'ssh' || !host.identityFile) continue;
    const isOwnKey = host.identityFile === ownKeyFile(old.stateDir);
    const next = { ...host, identityFile: isOwnKey ? ownKeyFile(here.stateDir) : moved(host.identityFile) };
    saveServer(store, { ...server, host: next });
    renameSecret(store, keyPassphraseScope, keyPassphraseName(host), keyPassphraseName(next));
  }

  function missingKey(name: string, { identityFile }: SshAddress): string | undefined {
    if (!identityFile) return `${name} signs in with your own SSH keys and ~/.ssh/config, which are not in the file.`;
    if (identityFile === ownKeyFile(here.stateDir) || existsSync(identityFile)) return undefined;
    return `${name} signs in with your own SSH key, which is not in the file. Copy it to ${identityFile}.`;
  }

  function adaptHost(application: Application): string | undefined {
    const { id, name, host, address } = application;
    if (host?.kind !== 'local') return host ? missingKey(name, host) : undefined;
    if (id === readSetting(store, 'sampleApplicationId') && address?.startsWith('http://127.0.0.1:'))
      return void installSample(here.stateDir, Number(new URL(address).port));
    forgetObserved(store, id);
    return `${name} ran on the old computer, and its containers and data stay there. Its commands now run on this one.`;
  }

  function adaptRepository({ id, name, repositoryUrl }: Application): string | undefined {
    if (!repositoryUrl || !isAbsolute(repositoryUrl)) return undefined;
    const folder = moved(repositoryUrl);
    changeApplication(store, id, { repositoryUrl: folder });
    return existsSync(folder) ? undefined : `The repository of ${name} is a folder. Copy it to ${folder}.`;
  }

  // The file may be months old, and the old computer may be deploying the same branch.
  function pauseDeployments({ id, name }: Application): string | undefined {
    const { mode, paused } = getDeploymentSettings(store, id);
    if (mode !== 'automatic' || paused) return undefined;
    changeDeploymentSettings(store, id, { paused: true });
    return `Automatic deployment of ${name} is paused. Resume it once Hallvi has quit on the old computer.`;
  }

  const notes = listApplications(store).flatMap((application) =>
    [adaptHost, adaptRepository, pauseDeployments].flatMap((step) => step(application) ?? []),
  );
  return [...notes, ...withdrawHubAccess(store), ...turnPhoneAccessOff(store)];
}

/** Its tunnel ended on the old computer, and only the owner opens a port on this one. */
function turnPhoneAccessOff(store: Store): string[] {
  const access = readSetting(store, 'phone');
  if (!access) return [];
  writeSetting(store, 'phone', null);
  return [`Phone access, which was on for ${access.host}, is off until you turn it on in Settings.`];
}

/** The owner gave it to the agents of the old computer, in files that are not exported. */
function withdrawHubAccess(store: Store): string[] {
  const hub = readSetting(store, 'hub');
  if (!hub || hub.agentAccess === 'none') return [];
  writeSetting(store, 'hub', { ...hub, agentAccess: 'none' });
  return ['Coding agents on this computer have no access to the HAPI Hub until you give it in Settings.'];
}
