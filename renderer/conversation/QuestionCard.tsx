import type { ReactNode } from 'react';
import type { Card } from '../../controller/contract/owner.ts';
import { applicationRoutes } from '../../controller/contract/routes/applications.ts';
import { conversationRoutes } from '../../controller/contract/routes/conversations.ts';
import { hetznerRoutes } from '../../controller/contract/routes/hetzner.ts';
import { plainText } from '../../controller/contract/text.ts';
import { DnsAccessForm } from '../access/DnsAccessForm.tsx';
import { DnsRecordForm } from '../access/DnsRecordForm.tsx';
import { OwnOrRented } from '../accounts/RentForm.tsx';
import { call } from '../api/call.ts';
import { HowToDeployForm } from '../branch/HowToDeployForm.tsx';
import { Problem } from '../components/Problem.tsx';
import { Status } from '../components/Status.tsx';
import { useAction } from '../components/useAction.ts';
import { SecretForm } from '../secrets/SecretForm.tsx';
import { ServerForm } from '../server/ServerForm.tsx';

/** Something Pi needs from the owner. Answering it starts the work again. */
export function QuestionCard({ card: { id, applicationId, question, reason } }: { card: Card }): ReactNode {
  const { problem, run } = useAction();
  const dismiss = (
    <button
      type="button"
      className="button quiet"
      onClick={() => run(() => call(conversationRoutes.dismissCard, { applicationId, cardId: id }))}
    >
      Dismiss
    </button>
  );

  return (
    <section id={`card-${id}`} className="panel waiting stack" aria-label="Question">
      <Status tone="waiting">Pi needs an answer</Status>
      <p>{plainText(reason)}</p>
      {question.kind === 'host' && (
        <OwnOrRented
          onChoice={(choice) => call(hetznerRoutes.chooseRental, { applicationId, body: choice })}
          actions={dismiss}
        >
          <ServerForm
            submit="Use this server"
            offersDocker={false}
            onHost={(host) => call(applicationRoutes.change, { applicationId, body: { host } })}
            actions={dismiss}
          />
        </OwnOrRented>
      )}
      {question.kind === 'dns-access' && (
        <DnsAccessForm applicationId={applicationId} domain={question.domain} actions={dismiss} />
      )}
      {question.kind === 'dns-record' && (
        <DnsRecordForm applicationId={applicationId} {...question} actions={dismiss} />
      )}
      {question.kind === 'deployment' && <HowToDeployForm applicationId={applicationId} actions={dismiss} />}
      {question.kind === 'secret' && (
        <SecretForm applicationId={applicationId} name={question.name} actions={dismiss} />
      )}
      <Problem text={problem} />
    </section>
  );
}
