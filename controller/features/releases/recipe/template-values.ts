/** The values that a template leaves to Hallvi: generated ones, which are stored, and addresses, which follow the endpoints. */
import { type Endpoint, endpointName } from '../../../contract/releases.ts';
import { type Domain, domainUrl, mainDomain } from '../../../contract/sites.ts';
import type { Link } from '../../../runtime/compose/proxy/proxy.ts';
import { generateValues, isUserName } from '../../../runtime/compose/recipe/coolify/generate.ts';
import type { ResolvedRecipe } from '../../../runtime/compose/release.ts';
import type { Application } from '../../../store/applications.ts';
import type { Store } from '../../../store/store.ts';
import { saveVariable } from '../../../store/variables.ts';
import { applicationEnvironment, type Environment, type Keeping, storedValue } from '../../../vault/environment.ts';
import { siteOf } from '../../domains/queries.ts';
import { linkUrl } from '../links/addresses.ts';
import { findStack, listLinks } from '../queries.ts';

const stillToGenerate = (keeping: Keeping, { template }: ResolvedRecipe) =>
  template?.generates.filter((name) => storedValue(keeping, name) === undefined) ?? [];

/** The names that a deployment gets. Only a new release generates any. */
export function environmentFor(keeping: Keeping, recipe: ResolvedRecipe, isNew: boolean): Omit<Environment, 'values'> {
  const { secrets, variables } = applicationEnvironment(keeping, recipe);
  // A recipe's list of secrets need not have the generated ones.
  const more = (recipe.template?.generates ?? []).filter(
    (name) => ![...secrets, ...variables].includes(name) && (isNew || storedValue(keeping, name) !== undefined),
  );
  return {
    secrets: [...secrets, ...more.filter((name) => !isUserName(name))],
    variables: [...variables, ...more.filter(isUserName)],
  };
}

/** A value that exists is never replaced, since a database may have been made with it. */
export function storeGeneratedValues(keeping: Keeping, recipe: ResolvedRecipe): void {
  const { store, vault, application } = keeping;
  const generated = generateValues(stillToGenerate(keeping, recipe), (name) => storedValue(keeping, name));
  if (Object.keys(generated).length === 0) return;
  store.write(() => {
    for (const [name, value] of Object.entries(generated)) {
      if (isUserName(name)) saveVariable(store, application.id, name, value);
      else vault.put(application.id, name, value);
    }
    store.announce({ topic: 'application', applicationId: application.id });
  });
  vault.showVariables();
}

/** An endpoint's address is its domain once it has one, and until then its private link. */
export function templateAddresses(
  { template }: ResolvedRecipe,
  { linkPort, links, domains }: { linkPort: number; links: Link[]; domains: Domain[] },
): Record<string, string> | undefined {
  const entries = template?.addresses.map(({ name, form, endpoint }) => {
    const isIt = (other?: Endpoint) => endpoint && other && endpointName(other) === endpointName(endpoint);
    const domain = endpoint ? domains.find((each) => isIt(each.endpoint)) : mainDomain(domains);
    const url = domain ? domainUrl(domain) : linkUrl(links.find(isIt)?.linkPort ?? linkPort);
    return [name, form === 'url' ? url : url.replace(/^https?:\/\//, '')];
  });
  return entries && Object.fromEntries(entries);
}

/** What a restart would give them now. */
export function currentAddresses(
  store: Store,
  { id, host }: Application,
  recipe: ResolvedRecipe,
): Record<string, string> {
  const stack = findStack(store, id);
  if (!stack) return {};
  const { domains } = siteOf(store, { id, host });
  return templateAddresses(recipe, { linkPort: stack.linkPort, links: listLinks(store, id), domains }) ?? {};
}
