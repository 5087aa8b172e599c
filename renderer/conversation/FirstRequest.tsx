import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useOverview } from '../api/overview.ts';
import { isPreview } from '../projects/members.ts';
import type { ApplicationProps } from '../shell/WithApplication.tsx';

export function FirstRequest({ application }: ApplicationProps): ReactNode {
  const { id, sampleCommand } = application;
  const { model } = useOverview();
  if (isPreview(application))
    return (
      <div className="first-request stack">
        <h2>Try the preview</h2>
        <p>
          <code>/request</code> asks it for a page, <code>/logs</code> reads what it prints, and <code>/exec</code> runs
          a command in it. It can also <code>/restart</code>, and have variables of its own.
        </p>
        <p className="soft">A coding agent asks the same way:</p>
        <pre>{`hallvi exec ${id} "/logs" --controller ${location.origin}`}</pre>
      </div>
    );
  return (
    <div className="first-request stack">
      <h2>Make your first request</h2>
      {sampleCommand ? (
        <p>
          The sample is a small web server that is not running yet. Choose <strong>Start the guestbook</strong> below
          and send it. Hallvi shows you the exact command, and runs it once you approve.
        </p>
      ) : (
        <p>
          <code>/run</code> runs one command on the server, and needs no model.{' '}
          {model ? (
            'Anything else goes to Pi.'
          ) : (
            <>
              <Link href="/settings/model">Choose a model</Link> to ask Pi in words.
            </>
          )}
        </p>
      )}
      <p className="soft">A coding agent asks the same way:</p>
      <pre>{`hallvi exec ${id} "/run uptime" --controller ${location.origin}`}</pre>
    </div>
  );
}
