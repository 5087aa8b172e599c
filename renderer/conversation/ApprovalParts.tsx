/** What an approval says. Every text comes from the sealed call, and is shown exactly. */
import { TriangleAlert } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import type { Approval, Risk } from '../../controller/contract/owner.ts';
import { clipped, counted, splitFirstWord } from '../../controller/contract/text.ts';
import { ExactText } from '../components/ExactText.tsx';
import { originNames } from './origins.ts';

const gravestFirst: Risk['kind'][] = ['destroys-data', 'costs-money', 'opens-port', 'disrupts', 'root', 'unconfined'];

export function Risks({ risks }: { risks: Risk[] }): ReactNode {
  if (risks.length === 0) return null;
  return (
    <dl className="facts risks">
      <dt>At stake</dt>
      {risks
        .toSorted((a, b) => gravestFirst.indexOf(a.kind) - gravestFirst.indexOf(b.kind))
        .map(({ kind, text }) => (
          <dd key={text} className={kind}>
            <TriangleAlert size={13} aria-hidden />
            <span>
              <ExactText text={text} />
            </span>
          </dd>
        ))}
    </dl>
  );
}

export function Facts({ facts }: { facts: Approval['details'] }): ReactNode {
  return (
    <dl className="facts">
      {facts.map(({ label, value }) => (
        <Fragment key={`${label} ${value}`}>
          <dt>{label}</dt>
          <dd className={value.includes('\n') && label !== 'Asked by' ? 'lines' : undefined}>
            <ExactText text={value} />
          </dd>
        </Fragment>
      ))}
    </dl>
  );
}

export function Steps({ steps }: { steps: string[] }): ReactNode {
  return (
    <ol>
      {steps.map((step) => (
        <li key={step}>
          <ExactText text={step} />
        </li>
      ))}
    </ol>
  );
}

/** Only Hallvi's own scripts come with steps, so nothing that a caller wrote ever scrolls out of sight. */
export function Command({ approval: { command, steps } }: { approval: Approval }): ReactNode {
  const lines = command.split('\n').length;
  const whole = (
    <pre>
      <ExactText text={command} />
    </pre>
  );
  return (
    <>
      {/* Blank lines could pass for the end of a command. */}
      {(steps || lines > 12) && <p className="soft small">Exactly what runs, in {counted(lines, 'line')}</p>}
      {steps ? (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it
        <div className="script" tabIndex={0}>
          {whole}
        </div>
      ) : (
        whole
      )}
    </>
  );
}

export function changesOf({ details, target, secrets }: Approval): Approval['details'] {
  return [
    ...details,
    { label: 'Runs on', value: target },
    ...(secrets.length > 0 ? [{ label: 'Secrets used', value: secrets.join(', ') }] : []),
  ];
}

export function originOf({ command, askedBy, reason, risks }: Approval): Approval['details'] {
  const asker = ({ origin, text }: Approval['askedBy'][number]) =>
    text.startsWith('/') && splitFirstWord(text)[1] === command
      ? originNames[origin]
      : `${originNames[origin]}: “${clipped(text, 200)}”`;
  return [
    { label: 'Asked by', value: askedBy.map(asker).join(' ') },
    ...(risks.some((risk) => risk.text === reason) ? [] : [{ label: 'Why it waits', value: reason }]),
  ];
}
