import type { Recipe } from '../../contract/recipe.ts';

/** A recipe with everything inferred that one commit makes plain. */
export interface ResolvedRecipe extends Recipe {
  composeFiles: string[];
  service: string;
  /** Env files that the Compose file names and the commit lacks. The secrets stand in for them. */
  absentEnvFiles: string[];
  /** The services that get the secrets as their environment. */
  secretReaders: string[];
  /** The services that use the server's own network, where no port can be kept to loopback. */
  onHostNetwork: string[];
  /** The services that can control the server. */
  privileged: string[];
}

export interface Release {
  number: number;
  commit: string;
  branch: string | null;
  subject: string;
  recipe: ResolvedRecipe;
}
