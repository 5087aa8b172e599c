import type { CallPreview } from '../../contract/owner.ts';
import type { ResolvedRecipe } from '../../runtime/compose/release.ts';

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
