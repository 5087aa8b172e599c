import { type ReactNode, useState } from 'react';
import type { ProjectView, VariableRow } from '../../controller/contract/projects.ts';
import { projectRoutes } from '../../controller/contract/routes/projects.ts';
import { useRead } from '../api/useRead.ts';
import { Checkbox } from '../components/Checkbox.tsx';
import { Problem } from '../components/Problem.tsx';
import { RowActions } from '../components/RowActions.tsx';
import { PlainValue } from '../secrets/PlainValue.tsx';
import { ShareDialog, UnshareDialog } from './SharingDialogs.tsx';

type Task = { kind: 'share'; row?: VariableRow } | { kind: 'unshare'; row: VariableRow };

/** Every variable and secret, with a column for each environment. */
export function Variables({ project }: { project: ProjectView }): ReactNode {
  const { id: projectId, environments } = project;
  const { answer, problem } = useRead(projectRoutes.variables, { projectId });
  const [onlyDifferences, setOnlyDifferences] = useState(false);
  const [task, setTask] = useState<Task | null>(null);
  const [warnings, setWarnings] = useState<string[]>([]);
  const rows = answer?.rows.filter(({ differs }) => differs || !onlyDifferences) ?? [];
  const finish = (said: string[] = []) => {
    setWarnings(said);
    setTask(null);
  };

  return (
    <section className="stack" aria-label="Variables">
      <div className="row wraps">
        <h2 className="grow">Variables</h2>
        {environments.length > 1 && (
          <Checkbox checked={onlyDifferences} onChange={setOnlyDifferences}>
            Only differences
          </Checkbox>
        )}
        <button type="button" className="button small" onClick={() => setTask({ kind: 'share' })}>
          Add a shared variable
        </button>
      </div>
      <Problem text={problem} />
      {warnings.length > 0 && (
        <p className="panel" role="status">
          {warnings.join(' ')}
        </p>
      )}
      {answer && rows.length === 0 && (
        <p className="panel soft">
          {onlyDifferences
            ? 'The environments have the same values.'
            : 'None yet. Each environment has a shared variable, unless it sets its own value.'}
        </p>
      )}
      {rows.length > 0 && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it
        <div className="differences" tabIndex={0}>
          <table>
            <thead>
              <tr>
                <th scope="col">Name</th>
                {environments.map(({ environment }) => (
                  <th key={environment} scope="col">
                    {environment}
                  </th>
                ))}
                <td />
              </tr>
            </thead>
            <tbody>
              {rows.map((row) => (
                <tr key={row.name}>
                  <th scope="row">
                    <code className="secret-name">{row.name}</code>
                    {row.differs && <span className="soft small"> differs</span>}
                  </th>
                  {environments.map(({ applicationId }) => (
                    <td key={applicationId}>
                      <Value entry={row.values[applicationId]} isShared={row.shared !== null} />
                    </td>
                  ))}
                  <td>
                    <RowActions
                      name={row.name}
                      actions={{
                        Share: row.shared === null && hasPlainValue(row) && (() => setTask({ kind: 'share', row })),
                        Edit: row.shared !== null && (() => setTask({ kind: 'share', row })),
                        Unshare: row.shared !== null && (() => setTask({ kind: 'unshare', row })),
                      }}
                    />
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
      {task?.kind === 'share' && <ShareDialog project={project} row={task.row} onDone={finish} />}
      {task?.kind === 'unshare' && <UnshareDialog project={project} row={task.row} onDone={finish} />}
    </section>
  );
}

const hasPlainValue = ({ values }: VariableRow) => Object.values(values).some(({ kind }) => kind === 'variable');

function Value({
  entry,
  isShared,
}: {
  entry: VariableRow['values'][string] | undefined;
  isShared: boolean;
}): ReactNode {
  if (!entry) return <span className="waiting-mark small">Not set</span>;
  if (entry.kind === 'secret') return <span className="soft small">A secret</span>;
  return (
    <>
      <PlainValue value={entry.value} />
      {isShared && <p className="soft small">{entry.kind === 'shared' ? 'Shared' : 'Overrides the shared value'}</p>}
    </>
  );
}
