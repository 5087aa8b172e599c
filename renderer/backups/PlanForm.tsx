import { type ReactNode, useState } from 'react';
import {
  type BackupSettings,
  backupSettings,
  type DataMount,
  dataMountWords,
} from '../../controller/contract/backups.ts';
import { parseInput } from '../../controller/contract/inputs.ts';
import { backupRoutes } from '../../controller/contract/routes/backups.ts';
import { call } from '../api/call.ts';
import { sendCommand } from '../api/send-command.ts';
import { Choices } from '../components/Choices.tsx';
import { Field } from '../components/Field.tsx';
import { Form } from '../components/Form.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';

const counts = {
  everyHours: 'Hours between backups',
  atHour: 'Counted from (hour, UTC)',
  drillEveryDays: 'Days between drills',
  keepDaily: 'Daily backups kept',
  keepWeekly: 'Weekly backups kept',
  keepMonthly: 'Monthly backups kept',
};
const countNames = Object.keys(counts) as (keyof typeof counts)[];
const usual = { ...backupSettings.parse({ destination: '/any' }), destination: '' };

interface PlanFormProps extends ApplicationProps {
  settings: BackupSettings | undefined;
  holdings: DataMount[];
  onDone(): void;
}

export function PlanForm({ application, settings = usual, holdings, onDone }: PlanFormProps): ReactNode {
  const [kind, setKind] = useState<'bucket' | 'folder'>(settings.destination.startsWith('/') ? 'folder' : 'bucket');
  const [chosen, setChosen] = useState(settings);
  const [typed, setTyped] = useState<Partial<Record<keyof typeof counts, string>>>({});
  const [key, setKey] = useState({ keyId: '', secret: '' });
  const choose = (changes: Partial<BackupSettings>) => setChosen({ ...chosen, ...changes });
  const optional = holdings.filter(({ how }) => how !== 'system');

  async function propose(): Promise<void> {
    const numbers = Object.entries(typed).map(([name, text]) => [name, text ? Number(text) : undefined]);
    const exclude = chosen.exclude.filter((mount) => optional.some((dataMount) => dataMount.mount === mount));
    const region = (kind === 'bucket' && chosen.region?.trim()) || undefined;
    const plan = parseInput(backupSettings, { ...chosen, ...Object.fromEntries(numbers), exclude, region });
    if (kind === 'bucket' && (key.keyId || key.secret || plan.destination !== settings.destination))
      await call(backupRoutes.saveBucketKey, {
        applicationId: application.id,
        body: { destination: plan.destination, ...key },
      });
    await sendCommand(application, 'plan_backups', plan);
    onDone();
  }
  const tick = (label: ReactNode, on: boolean, onChange: (on: boolean) => void) => (
    <label className="row">
      <input type="checkbox" checked={on} onChange={(event) => onChange(event.target.checked)} />
      {label}
    </label>
  );
  const kept = settings.destination.startsWith('http') ? 'Kept, unless you type another' : undefined;

  return (
    <Form submit="Propose this plan" onSubmit={propose} onCancel={onDone}>
      <Choices
        label="Destination"
        options={{ bucket: 'An S3-compatible bucket', folder: 'A folder on the server' }}
        value={kind}
        onChange={setKind}
      />
      <Field
        label={kind === 'bucket' ? 'Address of the bucket' : 'Folder'}
        placeholder={kind === 'bucket' ? 'https://s3.eu-central-1.amazonaws.com/my-bucket' : '/mnt/backups'}
        hint={kind === 'folder' && 'Choose one on another disk. The server’s own is lost with the server.'}
        value={chosen.destination}
        onChange={(destination) => choose({ destination })}
      />
      <div className="backup-fields">
        {kind === 'bucket' && (
          <>
            <Field
              label="Access key"
              placeholder={kept}
              value={key.keyId}
              onChange={(keyId) => setKey({ ...key, keyId })}
            />
            <Field
              label="Its secret"
              type="password"
              placeholder={kept}
              value={key.secret}
              onChange={(secret) => setKey({ ...key, secret })}
            />
            <Field
              label="Region"
              placeholder="Seldom needed"
              value={chosen.region ?? ''}
              onChange={(region) => choose({ region })}
            />
          </>
        )}
        {countNames.map((name) => (
          <Field
            key={name}
            label={counts[name]}
            type="number"
            value={typed[name] ?? String(settings[name])}
            onChange={(text) => setTyped({ ...typed, [name]: text })}
          />
        ))}
      </div>
      <fieldset className="backup-ticks">
        <legend>What is copied</legend>
        {optional.map(({ mount, how }) => (
          <div key={mount}>
            {tick(
              <>
                <code>{mount}</code> <span className="soft">{how !== 'excluded' && dataMountWords[how]}</span>
              </>,
              !chosen.exclude.includes(mount),
              (on) =>
                choose({
                  exclude: on ? chosen.exclude.filter((other) => other !== mount) : [...chosen.exclude, mount],
                }),
            )}
          </div>
        ))}
      </fieldset>
      <fieldset className="backup-ticks">
        <legend>Also</legend>
        {tick('Back up before a release that migrates', chosen.beforeMigrations, (beforeMigrations) =>
          choose({ beforeMigrations }),
        )}
        {tick('Start the application in a drill, where it has no network', chosen.bootInDrills, (bootInDrills) =>
          choose({ bootInDrills }),
        )}
      </fieldset>
    </Form>
  );
}
