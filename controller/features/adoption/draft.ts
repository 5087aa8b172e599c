import type { Recipe } from '../../contract/recipe.ts';
import type { Site } from '../../contract/sites.ts';
import type { Takeover } from '../../runtime/compose/adoption/job.ts';
import type { Project, Server } from '../../runtime/compose/adoption/projects.ts';
import type { ReleaseNote } from '../../runtime/compose/deployment/release-note.ts';
import type { Keeping } from '../../vault/environment.ts';
import type { NewValue } from '../variables/store-values.ts';

/** The project to adopt, and the commit to compare it with. */
export interface DraftInput extends Keeping {
  server: Server;
  project: Project;
  /** The commit's files on this computer. With no repository, it is an empty folder. */
  checkout: string;
  hasRepository: boolean;
  /** The project's folder on the server has this same commit checked out. */
  isCheckedOut: boolean;
  /** The application's recipe so far. */
  saved: Recipe;
}

/** How the application is to run a project. Nothing of it is stored until the adoption is approved. */
export interface Draft extends Pick<Takeover, 'followed' | 'listings' | 'oldNetworks' | 'stillRunnable' | 'imageTags'> {
  recipe: Recipe;
  values: NewValue[];
  /** The services whose image is to be the one that they run now. */
  unchangedImages: string[];
  /** The services that have ended, and run again at each release. */
  oneShots: string[];
  /** The services that no release starts. */
  off: string[];
  /** What will not be as it is now, for the approval. */
  differences: string[];
  /** The server has edits that are not committed, which the release will drop. */
  dropsEdits: boolean;
  /** Set for a stack that a Hallvi deployed: what else is recovered from its server. */
  own?: { note: ReleaseNote | undefined; site: Site | undefined; resticPassword: string | undefined };
}
