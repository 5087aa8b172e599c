import type { HostCheck, HostFacts } from '../contract/server.ts';
import { size } from '../contract/text.ts';

const gigabyte = 2 ** 30;

const becomesRoot = ({ root }: HostFacts) => root === 'is-root' || root === 'sudo';

/**
 * A Docker that came without Compose or Buildx is left to the owner: which package fits depends on where it came from.
 * So is a snap, whose volumes go when it is removed.
 */
export function canInstallDocker(facts: HostFacts): boolean {
  const isLacking = facts.docker !== 'ready' && facts.docker !== 'snap';
  return ['ubuntu', 'debian'].includes(facts.distribution) && becomesRoot(facts) && isLacking;
}

/** What releases need of a host, in the order in which to fix it. */
export function hostChecks(facts: HostFacts): HostCheck[] {
  return [
    { name: 'Sign-in', status: 'passed', found: `As ${facts.user}, on ${facts.system}` },
    { name: 'Sudo', ...sudo(facts) },
    { name: 'Docker', ...docker(facts) },
    { name: 'Compose', ...compose(facts) },
    { name: 'Buildx', ...buildx(facts) },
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
    snap: [
      'Installed as a snap, which cannot read ~/.hallvi',
      'Copy out any data that its containers hold, since `sudo snap remove docker` deletes their volumes. Run that, then send `/install-docker`.',
    ],
  }[facts.docker] as [string, string];
  return { status: 'failed', found, fix: canInstallDocker(facts) ? 'Hallvi can set it up: `/install-docker`.' : fix };
}

const isBefore = (version: string, other: string) =>
  version.replace(/^v/, '').localeCompare(other, 'en', { numeric: true }) < 0;

const lacksDocker = ({ docker }: HostFacts) => docker === 'missing' || docker === 'snap';

function compose(facts: HostFacts): Finding {
  const { composeVersion: version } = facts;
  if (version && isBefore(version, '2.24'))
    return { status: 'failed', found: `Version ${version}`, fix: 'Hallvi needs 2.24 or newer. Upgrade its package.' };
  if (version) return { status: 'passed', found: `Version ${version}` };
  const fix = lacksDocker(facts)
    ? 'It is installed with Docker.'
    : 'Install the package `docker-compose-plugin`, or `docker-compose-v2` if Docker came from Ubuntu. The old `docker-compose` program will not do.';
  return { status: 'failed', found: 'Not installed', fix };
}

/** Until 2.40.2, Compose could also build by itself. Since then it needs Buildx 0.17. */
function buildx(facts: HostFacts): Finding {
  const { buildxVersion: version, composeVersion } = facts;
  const isNeeded = !isBefore(composeVersion ?? '2.40.2', '2.40.2');
  if (version && isNeeded && isBefore(version, '0.17'))
    return {
      status: 'failed',
      found: `Version ${version}`,
      fix: 'This Compose builds only with Buildx 0.17 or newer. Upgrade its package.',
    };
  if (version) return { status: 'passed', found: `Version ${version}` };
  const fix = lacksDocker(facts)
    ? 'It is installed with Docker.'
    : 'Docker builds with it, and Hallvi looks for newer images with it. Install the package `docker-buildx-plugin`, or `docker-buildx` if Docker came from Ubuntu or Debian.';
  return { status: isNeeded ? 'failed' : 'warning', found: 'Not installed', fix };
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
