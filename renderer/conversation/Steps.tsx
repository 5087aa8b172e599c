import { memo, type ReactNode } from 'react';
import type { RequestItem, Step } from '../../controller/contract/owner.ts';
import { plainText } from '../../controller/contract/text.ts';
import type { Evidence, Usage } from '../../controller/contract/wire.ts';
import { Explanation } from '../components/Explanation.tsx';
import { Markdown } from '../components/Markdown.tsx';
import { Moment } from '../components/Moment.tsx';
import { Status } from '../components/Status.tsx';
import { CallView } from './CallView.tsx';
import { originNames } from './origins.ts';

type CallStep = Extract<Step, { kind: 'call' }>;
type Block = Exclude<Step, CallStep> | { kind: 'calls'; seq: number; calls: CallStep[] };

interface StepsProps {
  steps: Step[];
  older: boolean;
  applicationId: string;
}

/** One page of a conversation. A page that has not changed is not drawn again. */
export const Steps = memo(function Steps({ steps, older, applicationId }: StepsProps): ReactNode {
  return (
    <div className={older ? 'steps older stack' : 'steps stack'}>
      {blocksOf(steps).map((block) => (
        <BlockView key={block.seq} block={block} applicationId={applicationId} />
      ))}
    </div>
  );
});

/** Calls with no words between them make one group. */
function blocksOf(steps: Step[]): Block[] {
  const blocks: Block[] = [];
  for (const step of steps) {
    const last = blocks.at(-1);
    if (step.kind === 'reply' && !step.text) continue;
    if (step.kind === 'end' && step.note === shownFailure(last)) blocks.push({ ...step, note: null });
    else if (step.kind !== 'call') blocks.push(step);
    // The approval card shows a waiting call, verbatim.
    else if (step.call.status === 'awaiting-approval') continue;
    else if (last?.kind === 'calls') last.calls.push(step);
    else blocks.push({ kind: 'calls', seq: step.seq, calls: [step] });
  }
  return blocks;
}

/** What the last call shows as its failure, which the end of the operation need not repeat. */
function shownFailure(block: Block | undefined): string | null {
  const call = block?.kind === 'calls' ? block.calls.at(-1)?.call : undefined;
  return call?.status === 'failed' && call.exitCode === null ? call.summary : null;
}

function BlockView({ block, applicationId }: { block: Block; applicationId: string }): ReactNode {
  switch (block.kind) {
    case 'request':
      return <RequestView request={block.request} note={block.dropped ? 'Dropped by Stop' : undefined} />;
    case 'reply':
      return <Markdown text={block.text} />;
    case 'calls':
      return (
        <div className="calls">
          {block.calls.map(({ seq, call, command }) => (
            <CallView
              key={seq}
              call={call}
              command={command}
              applicationId={applicationId}
              startsOpen={isWorthOpening(call)}
            />
          ))}
        </div>
      );
    case 'end':
      return (
        <>
          {block.status === 'aborted' && <Status tone="unknown">Cancelled</Status>}
          {block.status === 'failed' && block.note !== null && (
            <div>
              <Status tone="bad">Failed</Status>
              <Explanation text={block.note} />
            </div>
          )}
          {block.afterword && <p>{plainText(block.afterword)}</p>}
          {block.usage.inputTokens > 0 && <p className="soft small">{describeUsage(block.usage)}</p>}
        </>
      );
  }
}

/** Pi's answer speaks for its calls that went well. A built-in command has only its output. */
function isWorthOpening({ toolCallId, status, target }: Evidence): boolean {
  return status === 'running' ? target !== null : status !== 'succeeded' || toolCallId === null;
}

/** `note` marks a request that no operation has read. */
export function RequestView({ request, note }: { request: RequestItem; note?: string }): ReactNode {
  return (
    <article className={note ? 'request unread' : 'request'}>
      <p className="soft small">
        <strong>{originNames[request.origin]}</strong> · <Moment at={request.createdAt} />
        {note && ` · ${note}`}
      </p>
      {plainText(request.text)}
    </article>
  );
}

function describeUsage({ inputTokens, outputTokens, costUsd }: Usage): string {
  const tokens = `${inputTokens.toLocaleString()} tokens in, ${outputTokens.toLocaleString()} out`;
  return costUsd === null ? tokens : `${tokens} · $${costUsd.toFixed(costUsd < 0.1 ? 4 : 2)}`;
}
