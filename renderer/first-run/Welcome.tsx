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
      <section className="panel stack" aria-label="First application">
        <div>
          <h2>Start with an application</h2>
          <p className="soft">
            Give a repository, a Compose file, an image, or what already runs, and say where. Hallvi shows what it
            found, and deploys it once you approve.
          </p>
        </div>
        <div>
          <Link href="/applications/new" className="button primary">
            Add your first application
          </Link>
        </div>
      </section>
      <SampleOffer />
      <div className="soft">
        {!model && (
          <p>
            None of this needs a model. To ask for work in words later, <Link href="/settings/model">choose one</Link>.
          </p>
        )}
        <p>
          Moving from another computer? <Link href="/settings/moving">Import its state</Link>.
        </p>
      </div>
    </Page>
  );
}
