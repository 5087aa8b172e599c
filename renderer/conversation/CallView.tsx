import './calls.css';
import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { limits } from '../../controller/contract/limits.ts';
import { conversationRoutes } from '../../controller/contract/routes/conversations.ts';
import { plainText } from '../../controller/contract/text.ts';
import type { CallStatus, Evidence } from '../../controller/contract/wire.ts';
import { call as callRoute } from '../api/call.ts';
import { CopyButton } from '../components/CopyButton.tsx';
import { Elapsed } from '../components/Elapsed.tsx';
import { ExactText } from '../components/ExactText.tsx';
import { Explanation } from '../components/Explanation.tsx';
import { Output } from '../components/Output.tsx';
import { Problem } from '../components/Problem.tsx';
import { Status, type Tone } from '../components/Status.tsx';
import { useAction } from '../components/useAction.ts';

export const callStatuses: Record<CallStatus, [Tone, string]> = {
  'awaiting-approval': ['waiting', 'Waiting for you'],
  running: ['busy', 'Running'],
  succeeded: ['good', 'Done'],
  failed: ['bad', 'Failed'],
  declined: ['unknown', 'Declined'],
  interrupted: ['unknown', 'Interrupted'],
};

interface CallProps {
  call: Evidence;
  command: string | null;
  applicationId: string;
  /** Further facts, beside the Copy buttons. */
  footnote?: ReactNode;
}

interface CallViewProps extends CallProps {
  startsOpen: boolean;
  /** Before its intent. */
  lead?: ReactNode;
}

/** One row of a `.calls` group. */
export function CallView({ startsOpen, lead, ...props }: CallViewProps): ReactNode {
  const { call, command } = props;
  const [open, setOpen] = useState(startsOpen);
  const [tone, word] = callStatuses[call.status];
  const ran = call.status === 'running' || call.status === 'succeeded' || call.exitCode !== null;
  return (
    <details className="call" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="row">
        <ChevronRight size={14} aria-hidden />
        {lead}
        <span className="grow clip">
          {plainText(call.intent)}
          {!open && command && <code className="soft">{plainText(command.split('\n', 1).join())}</code>}
        </span>
        {call.target && ran && <Elapsed from={call.startedAt} to={call.finishedAt} />}
        <Status tone={tone}>{call.exitCode === null ? word : `Exit ${call.exitCode}`}</Status>
      </summary>
      {open && <CallBody {...props} />}
    </details>
  );
}

function CallBody({ call, command: excerpt, applicationId, footnote }: CallProps): ReactNode {
  const [whole, setWhole] = useState<{ command: string | null; output: string; cut: boolean } | null>(null);
  const reading = useAction();
  const command = whole?.command ?? excerpt;
  const output = call.output === call.summary ? '' : plainText(whole?.output ?? call.output).trimEnd();
  // A summary may end with the whole output, for an agent that reads only the answer.
  const said = plainText(call.summary ?? '').trimEnd();
  const summary = output && said.endsWith(`\n${output}`) ? said.slice(0, -output.length) : said;
  // An excerpt that would end in half a character is one shorter.
  const commandCut = !whole && (excerpt?.length ?? 0) >= limits.excerptCharacters - 1;

  async function readWhole() {
    const { input, output, outputTruncated } = await callRoute(conversationRoutes.execution, {
      applicationId,
      executionId: call.executionId,
    });
    return { command: excerpt && JSON.parse(input).command, output, cut: outputTruncated };
  }

  return (
    <div className="stack">
      {command && (
        <pre className="command">
          <ExactText text={command} />
          {commandCut && '…'}
        </pre>
      )}
      {whole?.cut && <p className="soft small">Hallvi keeps the end of a long output.</p>}
      {output && <Output text={output} />}
      {call.exitCode === null && summary && <Explanation text={summary} className="soft call-summary" />}
      <Problem text={reading.problem} />
      <div className="call-footer row">
        <span className="soft small">{footnote}</span>
        {(commandCut || call.outputTruncated) && call.finishedAt && !whole && (
          <button
            type="button"
            className="button quiet small"
            onClick={() => reading.run(async () => setWhole(await readWhole()))}
          >
            Show all
          </button>
        )}
        {command && (
          <CopyButton label="Copy command" text={commandCut ? async () => (await readWhole()).command : command} />
        )}
        {output && (
          <CopyButton
            label="Copy output"
            text={call.outputTruncated ? async () => plainText((await readWhole()).output).trimEnd() : output}
          />
        )}
      </div>
    </div>
  );
}
