import './first-run.css';
import { Check } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useOverview } from '../api/overview.ts';
import { Page } from '../components/Page.tsx';
import { LeftBehind } from '../server/LeftBehind.tsx';
import { SampleOffer } from './SampleOffer.tsx';

export function Welcome(): ReactNode {
  const { model } = useOverview();
  return (
    <Page
      title="Welcome to Hallvi"
      lead="Hallvi looks after the applications on your servers. You and your coding agents ask for work, and you approve it before it runs."
    >
      <LeftBehind />
      <ol className="list first-steps">
        <FirstStep mark={model ? <Check size={13} aria-label="Done" /> : 1} title="Connect a model, or skip this">
          <p className="soft">
            {model
              ? `Pi, the operator, thinks with ${model.model}.`
              : 'Pi, the operator, needs one to take requests in words. Built-in commands work without.'}
          </p>
          {!model && (
            <Link href="/welcome/model" className="button">
              Choose a model
            </Link>
          )}
        </FirstStep>
        <FirstStep mark={2} title="Add an application, and say where it runs">
          <p className="soft">A server that you reach over SSH, or this computer.</p>
          <Link href="/applications/new" className="button primary">
            Add your first application
          </Link>
        </FirstStep>
        <FirstStep mark={3} title="Make a request">
          <p className="soft">You see the exact command, approve it, and watch it run.</p>
        </FirstStep>
      </ol>
      <SampleOffer />
      <p className="soft">
        Moving from another computer? <Link href="/settings/moving">Import its state</Link>.
      </p>
    </Page>
  );
}

function FirstStep({ mark, title, children }: { mark: ReactNode; title: string; children: ReactNode }): ReactNode {
  return (
    <li>
      <span className="first-step-mark">{mark}</span>
      <div className="grow">
        <h2>{title}</h2>
        {children}
      </div>
    </li>
  );
}
