/** What Hallvi found when it signed in to a host. */
export interface HostFacts {
  user: string;
  system: string;
  /** The `ID` in /etc/os-release, such as `ubuntu`. Empty where there is none. */
  distribution: string;
  root: 'is-root' | 'sudo' | 'sudo-needs-password' | 'none';
  docker: 'ready' | 'missing' | 'stopped' | 'no-access' | 'snap';
  dockerVersion: string | null;
  composeVersion: string | null;
  buildxVersion: string | null;
  /** Where Docker keeps its images, or would. */
  freeDiskBytes: number | null;
  memoryBytes: number | null;
  swapBytes: number | null;
}

export interface HostCheck {
  name: 'Sign-in' | 'Sudo' | 'Docker' | 'Compose' | 'Buildx' | 'Disk' | 'Memory';
  /** `failed` stops releases. Nothing but sign-in stops commands. */
  status: 'passed' | 'warning' | 'failed' | 'unknown';
  found: string;
  fix?: string;
}

export interface HostReport extends HostFacts {
  checks: HostCheck[];
  /** Whether `/install-docker` would fix what is wrong with Docker. */
  canInstallDocker: boolean;
}

/** A server's host key, read without signing in. */
export interface ShownKey {
  target: string;
  type: string;
  fingerprint: string;
}
