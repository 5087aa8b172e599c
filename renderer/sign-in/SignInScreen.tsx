import './sign-in.css';
import { type ReactNode, useState } from 'react';
import { isThroughTunnel } from '../api/session.ts';
import { offerSetup, signIn } from '../api/sign-in.ts';
import { Field } from '../components/Field.tsx';
import { Form } from '../components/Form.tsx';
import { Page } from '../components/Page.tsx';
import { Problem } from '../components/Problem.tsx';
import { ShowInApp } from '../desktop/ShowInApp.tsx';
import icon from '../icon.svg';
import { NewPassphraseForm } from './NewPassphraseForm.tsx';

export function SignInScreen({ setupLink, problem }: { setupLink?: string; problem?: string }): ReactNode {
  return (
    <main className="sign-in">
      <img src={icon} alt="Hallvi" width={32} height={32} />
      {setupLink ? <Setup link={setupLink} /> : <SignIn problem={problem} />}
    </main>
  );
}

function Setup({ link }: { link: string }): ReactNode {
  const becomeOwner = (passphrase: string) =>
    signIn({ link, passphrase }).catch(async (error) => {
      // The link may have been used in another tab meanwhile.
      await offerSetup(link);
      throw error;
    });
  return (
    <Page
      title="Become the owner"
      lead="Only the owner can approve work. This passphrase is what tells you from an agent on the same computer."
    >
      <NewPassphraseForm autoFocus onSubmit={becomeOwner} />
    </Page>
  );
}

function SignIn({ problem }: { problem?: string }): ReactNode {
  const [passphrase, setPassphrase] = useState('');
  return (
    <Page
      title="This page is not signed in"
      lead={
        isThroughTunnel
          ? 'Enter the owner’s passphrase.'
          : 'Enter the owner’s passphrase, or choose Open in browser from Hallvi’s tray icon.'
      }
    >
      <Problem text={problem} />
      {!isThroughTunnel && <ShowInApp />}
      <Form submit="Sign in" onSubmit={() => signIn({ passphrase })}>
        <Field
          label="Passphrase"
          type="password"
          autoComplete="current-password"
          autoFocus
          value={passphrase}
          onChange={setPassphrase}
        />
      </Form>
    </Page>
  );
}
