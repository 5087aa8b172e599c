import './composer.css';
import { Eye, Square } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import { applicationRoutes } from '../../controller/contract/routes/applications.ts';
import { conversationRoutes } from '../../controller/contract/routes/conversations.ts';
import { splitFirstWord } from '../../controller/contract/text.ts';
import type { Delivery } from '../../controller/contract/wire.ts';
import { call } from '../api/call.ts';
import { useOverview } from '../api/overview.ts';
import { Problem } from '../components/Problem.tsx';
import { useAction } from '../components/useAction.ts';
import { isPreview } from '../projects/members.ts';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import { completionOf } from './completions.ts';
import { MessageBox } from './MessageBox.tsx';
import { ModeButton } from './ModeButton.tsx';
import type { ChatParams, PagedTimeline } from './useTimeline.ts';
import { useUnsent } from './useUnsent.ts';

interface ComposerProps extends ApplicationProps {
  chat: ChatParams;
  side: boolean;
  timeline: PagedTimeline;
  onSent(): void;
}

export function Composer({ application, chat, side, timeline, onSent }: ComposerProps): ReactNode {
  const { builtIns, commands } = useOverview();
  const [message, setMessage] = useUnsent(chat, timeline.unsent);
  const box = useRef<HTMLTextAreaElement>(null);
  // One key for one text, so that sending again after a lost answer cannot do the work twice.
  const requestKey = useRef('');
  const sending = useAction();
  const control = useAction();
  const working = timeline.status === 'working';
  const interrupted = timeline.status === 'interrupted';
  const canSend = message.trim() !== '' && !sending.busy && !interrupted;
  const invitation = side ? 'Ask Pi a question' : 'Ask Pi, or type / for a command';

  function type(text: string): void {
    requestKey.current = '';
    setMessage(text);
    box.current?.focus();
  }

  function send(delivery: Delivery): void {
    if (!canSend) return;
    requestKey.current ||= crypto.randomUUID();
    void sending.run(async () => {
      await call(conversationRoutes.send, { ...chat, body: { message, requestKey: requestKey.current, delivery } });
      requestKey.current = '';
      // The owner may have gone on typing, or have left this screen.
      if ((box.current?.value ?? message) === message) setMessage('');
      onSent();
    });
  }

  const suggestions =
    side || isPreview(application) || timeline.status !== 'idle' ? [] : suggestionsFor(application, timeline);
  return (
    <div className="composing stack">
      {suggestions.length > 0 && (
        <div className="suggestions row">
          {suggestions.map(([label, text]) => (
            <button key={label} type="button" className="button small" onClick={() => type(text)}>
              {label}
            </button>
          ))}
        </div>
      )}
      <div className="composer stack">
        <Problem text={sending.problem ?? control.problem} />
        <MessageBox
          ref={box}
          value={message}
          placeholder={interrupted ? 'Choose Continue or Stop first' : invitation}
          commands={side ? [] : builtIns.flatMap((word) => completionOf(word, commands, isPreview(application)))}
          onChange={type}
          onEnter={() => send('next')}
        />
        <div className="row">
          {side ? (
            <span className="read-only row soft small">
              <Eye size={14} aria-hidden />
              Read-only
            </span>
          ) : (
            <ModeButton
              application={application}
              onChange={(change) =>
                control.run(() => call(applicationRoutes.change, { applicationId: application.id, body: change }))
              }
            />
          )}
          <span className="grow" />
          {working && (
            <>
              <button
                type="button"
                className="button"
                disabled={control.busy}
                onClick={() => control.run(() => call(conversationRoutes.stop, chat))}
              >
                <Square size={11} fill="currentColor" aria-hidden />
                Stop
              </button>
              <button
                type="button"
                className="button"
                title="Pi reads it before its next step"
                disabled={!canSend || builtIns.includes(splitFirstWord(message.trim())[0])}
                onClick={() => send('steer')}
              >
                Steer
              </button>
            </>
          )}
          <button type="button" className="button primary" disabled={!canSend} onClick={() => send('next')}>
            {working ? 'Send next' : 'Send'}
          </button>
        </div>
      </div>
    </div>
  );
}

/** Labels, each with the request that it types. */
function suggestionsFor(
  { sampleCommand, host }: ApplicationProps['application'],
  { pages }: PagedTimeline,
): [label: string, text: string][] {
  if (sampleCommand) {
    const commands = {
      'Start the guestbook': 'start',
      'Check it': 'check',
      'Read its log': 'logs',
      'Shut it down': 'stop',
    };
    return Object.entries(commands).map(([label, command]) => [label, `/run ${sampleCommand} ${command}`]);
  }
  if (!host || pages.length > 0) return [];
  return [
    ['See the server’s load', '/run uptime'],
    ['See its free disk space', '/run df -h /'],
  ];
}
