/** A Compose project that has containers on an application's server. */
export interface ComposeProject {
  name: string;
  /** Where it was started from. */
  folder: string;
  services: string[];
  containers: number;
  running: number;
  /** A Hallvi deployed it, though perhaps not this one. */
  deployedByHallvi: boolean;
  /** The name of the application in this Hallvi that has it. Such a project cannot be adopted. */
  application: string | null;
}
