import type { RegistryUser } from '../../../contract/images.ts';
import type { CallPreview } from '../../../contract/owner.ts';
import type { Release, ResolvedRecipe } from '../../../runtime/compose/release.ts';

/** What an approval says of the build. It names variables and secrets, and has none of their values. */
export function buildDetails({ build, buildNotes = [] }: ResolvedRecipe): CallPreview['details'] {
  const { context = '.', args = [], secrets = {}, generated } = build ?? {};
  return [
    { label: 'Built from', value: context === '.' ? '' : context },
    { label: 'Generated Dockerfile', value: generated ? `${generated.kind}:\n${generated.content.trimEnd()}` : '' },
    { label: 'Build arguments', value: args.join(', ') },
    { label: 'Build secrets', value: [...new Set(Object.values(secrets))].join(', ') },
    ...buildNotes.map((value) => ({ label: 'Note', value })),
  ].filter(({ value }) => value);
}

export function imageDetails(
  { pins = [] }: Release,
  updates: string[] = [],
  logins: RegistryUser[] = [],
): CallPreview['details'] {
  const newer = pins.filter(({ image }) => updates.includes(image));
  return [
    ...newer.map(({ image, digest }) => ({ label: 'New image', value: `${image}@${digest}` })),
    ...logins.map(({ registry, user }) => ({ label: 'Signs in to', value: `${registry}, as ${user}` })),
  ];
}
