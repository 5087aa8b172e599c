import type { HostCheck, HostFacts } from '../contract/server.ts';
import { size } from '../contract/text.ts';

const gigabyte = 2 ** 30;

const becomesRoot = ({ root }: HostFacts) => root === 'is-root' || root === 'sudo';

/** A Docker that came without Compose is left to the owner: which package fits depends on where it came from. */
export function canInstallDocker(facts: HostFacts): boolean {
  return ['ubuntu', 'debian'].includes(facts.distribution) && becomesRoot(facts) && facts.docker !== 'ready';
}

/** What releases need of a host, in the order in which to fix it. */
export function hostChecks(facts: HostFacts): HostCheck[] {
  return [
    { name: 'Sign-in', status: 'passed', found: `As ${facts.user}, on ${facts.system}` },
    { name: 'Sudo', ...sudo(facts) },
    { name: 'Docker', ...docker(facts) },
    { name: 'Compose', ...compose(facts) },
    { name: 'Disk', ...disk(facts) },
    { name: 'Memory', ...memory(facts) },
  ];
}

type Finding = Omit<HostCheck, 'name'>;

function sudo({ root, user }: HostFacts): Finding {
  if (root === 'is-root') return { status: 'passed', found: 'Not needed by root' };
  if (root === 'sudo') return { status: 'passed', found: 'Works without a password' };
  const rule = `add the line \`${user} ALL=(ALL) NOPASSWD: ALL\` with \`visudo -f /etc/sudoers.d/hallvi\``;
  return {
    status: 'warning',
    found: root === 'none' ? 'Not installed' : 'Wants a password, or refuses this user',
    fix: `Only work on the system itself needs it. Connect as root, or ${root === 'none' ? 'install sudo and ' : ''}${rule}.`,
  };
}

function docker(facts: HostFacts): Finding {
  if (facts.docker === 'ready') return { status: 'passed', found: `Version ${facts.dockerVersion}` };
  const [found, fix] = {
    missing: ['Not installed', 'Install Docker Engine: https://docs.docker.com/engine/install/'],
    stopped: ['Installed, but not answering', 'Start Docker Desktop, or run `sudo systemctl enable --now docker`.'],
    'no-access': [`${facts.user} may not use it`, `Run \`sudo usermod -aG docker ${facts.user}\`.`],
  }[facts.docker] as [string, string];
  return { status: 'failed', found, fix: canInstallDocker(facts) ? 'Hallvi can set it up: `/install-docker`.' : fix };
}

function compose({ composeVersion, docker }: HostFacts): Finding {
  if (composeVersion) return { status: 'passed', found: `Version ${composeVersion}` };
  const fix =
    docker === 'missing'
      ? 'It is installed with Docker.'
      : 'Install the package `docker-compose-plugin`, or `docker-compose-v2` if Docker came from Ubuntu. The old `docker-compose` program will not do.';
  return { status: 'failed', found: 'Not installed', fix };
}

function disk({ freeDiskBytes: free }: HostFacts): Finding {
  if (free === null) return { status: 'unknown', found: 'Could not be read' };
  if (free >= 5 * gigabyte) return { status: 'passed', found: `${size(free)} free` };
  const fix = 'Images and builds soon take 5 GB. Free some space with `docker builder prune`, or enlarge the disk.';
  return { status: 'warning', found: `${size(free)} free`, fix };
}

function memory({ memoryBytes, swapBytes }: HostFacts): Finding {
  if (!memoryBytes) return { status: 'unknown', found: 'Could not be read' };
  const found = `${size(memoryBytes)}${swapBytes ? ` and ${size(swapBytes)} of swap` : ''}`;
  // A server sold with 2 GB reports a little less.
  if (memoryBytes + (swapBytes ?? 0) >= 1.7 * gigabyte) return { status: 'passed', found };
  return { status: 'warning', found, fix: 'A build can run out with under 2 GB. Add swap, or choose a larger server.' };
}
