/** What the owner reads before a preview. */
import type { CallPreview, Risk } from '../../contract/owner.ts';
import type { PreviewSettings } from '../../contract/projects.ts';
import { clipped, counted } from '../../contract/text.ts';
import { previewOf } from '../releases/approval/preview.ts';
import type { DeploymentPlan } from '../releases/plan.ts';
import type { Publishing } from './publish.ts';
import type { PreviewValues } from './values.ts';

interface ApprovalFacts {
  name: string;
  isNew: boolean;
  ref: string;
  values: PreviewValues;
  deployment: DeploymentPlan;
  publishing?: Publishing;
  notes: string[];
}

export function approvalOf(
  { name, isNew, ref, values, deployment, publishing, notes }: ApprovalFacts,
  { hours, memoryMegabytes, diskMegabytes }: PreviewSettings,
  aboutContents: CallPreview['details'],
): CallPreview {
  const { release, fill, confinement, host } = deployment;
  const { steps = [], details, command, target } = previewOf(deployment);
  const names = (label: string, list: string[]) => (list.length > 0 ? [{ label, value: list.join(', ') }] : []);
  const risks: (Risk | false)[] = [
    Boolean(fill) &&
      !confinement?.sealed && {
        kind: 'opens-port',
        text: 'It has real data and a route out, so it could write to real customers.',
      },
    Boolean(fill) && !isNew && { kind: 'disrupts', text: 'What the preview has stored is replaced.' },
    publishing !== undefined && {
      kind: 'opens-port',
      text: `Anyone who has the password can reach it at ${publishing.url}.`,
    },
    host.kind === 'local' && { kind: 'unconfined', text: 'Runs on this computer, with Docker.' },
  ];
  return {
    intent: `${isNew ? 'Start a' : 'Update the'} preview of ${clipped(ref, 80)} (${release.commit.slice(0, 7)})${fill ? ', with the newest backup’s data' : ''}`,
    target,
    steps: [
      ...steps,
      ...(publishing ? [`Publish it at ${publishing.url}, behind the project’s password`] : []),
      `Remove it with all its data ${counted(hours, 'hour')} from now, or sooner if it does not start, outgrows its disk space or loses its branch`,
    ],
    command: publishing ? `${command}\n\n### Then publish it\n${publishing.script}` : command,
    details: [
      { label: 'Application', value: name },
      ...aboutContents,
      {
        label: 'Limits',
        value: `${memoryMegabytes} MB of memory and ${diskMegabytes} MB of disk. No privileges, ports or schedules`,
      },
      ...names('Secrets with new values', values.fresh),
      ...names('Secrets left out', values.leftOut),
      ...notes.map((value) => ({ label: 'Mount', value })),
      ...details.filter(({ label }) => !['Backup', 'Public ports', 'Schedules', 'Guard'].includes(label)),
    ],
    secrets: values.allowed,
    risks: risks.filter((risk) => risk !== false),
  };
}
