import { type ReactNode, useState } from 'react';
import {
  type BackupSettings,
  backupSettings,
  type DataMount,
  dataMountWords,
  serviceOf,
} from '../../controller/contract/backups.ts';
import { fieldLabels } from '../../controller/contract/field-labels.ts';
import { parseInput } from '../../controller/contract/inputs.ts';
import { backupRoutes } from '../../controller/contract/routes/backups.ts';
import { call } from '../api/call.ts';
import { sendCommand } from '../api/send-command.ts';
import { Checkbox } from '../components/Checkbox.tsx';
import { Choices } from '../components/Choices.tsx';
import { Field } from '../components/Field.tsx';
import { Form } from '../components/Form.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';

const countNames = ['everyHours', 'atHour', 'drillEveryDays', 'keepDaily', 'keepWeekly', 'keepMonthly'] as const;
const usual = { ...backupSettings.parse({ destination: '/any' }), destination: '' };

/** What the form last sent. */
export interface Proposal {
  plan: BackupSettings;
  key: { keyId: string; secret: string };
}

interface PlanFormProps extends ApplicationProps {
  settings: BackupSettings | undefined;
  dataMounts: DataMount[];
  /** One that failed, to be corrected. */
  failed: Proposal | undefined;
  onProposed(proposal: Proposal): void;
  onCancel(): void;
}

export function PlanForm({
  application,
  settings = usual,
  dataMounts,
  failed,
  onProposed,
  onCancel,
}: PlanFormProps): ReactNode {
  const start = failed?.plan ?? settings;
  const [kind, setKind] = useState<'bucket' | 'folder'>(start.destination.startsWith('/') ? 'folder' : 'bucket');
  const [chosen, setChosen] = useState(start);
  const [typed, setTyped] = useState<Partial<Record<(typeof countNames)[number], string>>>({});
  const [key, setKey] = useState(failed?.key ?? { keyId: '', secret: '' });
  const choose = (changes: Partial<BackupSettings>) => setChosen({ ...chosen, ...changes });
  // Data in no mount is no longer listed once it has been left out.
  const unlisted = settings.exclude.filter((mount) => !dataMounts.some((each) => each.mount === mount));
  const optional: DataMount[] = [
    ...dataMounts.filter(({ how }) => how !== 'system'),
    ...unlisted.map((mount) => ({ mount, how: 'excluded' as const, sqlite: 0 })),
  ];
  const undumped = dataMounts.filter(({ how }) => /^(running|command|stopped)$/.test(how)).map(({ mount }) => mount);
  const services = [...new Set([...[...undumped, ...settings.dump].map(serviceOf), ...settings.stop])];
  const otherDumps = (service: string) => chosen.dump.filter((entry) => serviceOf(entry) !== service);

  async function propose(): Promise<void> {
    const numbers = Object.entries(typed).map(([name, text]) => [name, text ? Number(text) : undefined]);
    const dump = chosen.dump.filter((entry) => !/^[^:]*:\s*$/.test(entry));
    const region = (kind === 'bucket' && chosen.region?.trim()) || undefined;
    const plan = parseInput(backupSettings, { ...chosen, ...Object.fromEntries(numbers), dump, region });
    if (kind === 'bucket' && (key.keyId || key.secret || plan.destination !== settings.destination))
      await call(backupRoutes.saveBucketKey, {
        applicationId: application.id,
        body: { destination: plan.destination, ...key },
      });
    await sendCommand(application, 'plan_backups', plan);
    onProposed({ plan, key });
  }
  const tick = (label: ReactNode, on: boolean, onChange: (on: boolean) => void) => (
    <Checkbox checked={on} onChange={onChange}>
      {label}
    </Checkbox>
  );
  const kept = settings.destination.startsWith('http') ? 'Kept, unless you type another' : undefined;

  return (
    <Form submit="Propose this plan" onSubmit={propose} onCancel={onCancel}>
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
            label={fieldLabels[name]}
            type="number"
            value={typed[name] ?? String(start[name])}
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
      {services.map((service) => (
        <fieldset key={service} className="backup-ticks">
          <legend>Hallvi cannot dump {service}</legend>
          {tick(`Stop ${service} while its files are copied`, chosen.stop.includes(service), (on) =>
            choose({ stop: on ? [...chosen.stop, service] : chosen.stop.filter((other) => other !== service) }),
          )}
          <Field
            label={`Dump command for ${service}`}
            hint="It runs in the container first. Its output is backed up too."
            value={chosen.dump.find((entry) => serviceOf(entry) === service)?.slice(service.length + 1) ?? ''}
            onChange={(command) => choose({ dump: [...otherDumps(service), `${service}:${command}`] })}
          />
        </fieldset>
      ))}
      <fieldset className="backup-ticks">
        <legend>Also</legend>
        {tick(fieldLabels.beforeMigrations, chosen.beforeMigrations, (beforeMigrations) =>
          choose({ beforeMigrations }),
        )}
        {tick(fieldLabels.beforeCommands, chosen.beforeCommands, (beforeCommands) => choose({ beforeCommands }))}
        {tick(fieldLabels.bootInDrills, chosen.bootInDrills, (bootInDrills) => choose({ bootInDrills }))}
      </fieldset>
    </Form>
  );
}
