import { type ReactNode, useState } from 'react';
import { fieldLabels } from '../../controller/contract/field-labels.ts';
import type { ProjectView } from '../../controller/contract/projects.ts';
import { projectRoutes } from '../../controller/contract/routes/projects.ts';
import { modeLabels, type PermissionMode, permissionModes } from '../../controller/contract/wire.ts';
import { call } from '../api/call.ts';
import { Checkbox } from '../components/Checkbox.tsx';
import { Field } from '../components/Field.tsx';
import { Form } from '../components/Form.tsx';
import { Select } from '../components/Select.tsx';

const limits = {
  count: fieldLabels['previews.count'],
  memoryMegabytes: fieldLabels.memoryMegabytes,
  diskMegabytes: fieldLabels.diskMegabytes,
  hours: fieldLabels.hours,
};
const limitNames = Object.keys(limits) as (keyof typeof limits)[];

export function PreviewSettingsForm({ project, onDone }: { project: ProjectView; onDone(): void }): ReactNode {
  const { id: projectId, settings, hasPassword } = project;
  const [typed, setTyped] = useState<Partial<Record<keyof typeof limits, string>>>({});
  const [mode, setMode] = useState<PermissionMode | ''>(settings.mode ?? '');
  const [routeOut, setRouteOut] = useState(settings.routeOut);
  const [pullRequests, setPullRequests] = useState(settings.pullRequests);
  const [domain, setDomain] = useState(settings.domain ?? '');
  const [user, setUser] = useState(settings.user);
  const [password, setPassword] = useState('');

  async function save(): Promise<void> {
    const numbers = Object.fromEntries(Object.entries(typed).map(([name, text]) => [name, Number(text)]));
    const previews = { ...numbers, mode: mode || null, routeOut, pullRequests, domain: domain.trim() || null, user };
    await call(projectRoutes.change, { projectId, body: { previews, password: password || undefined } });
    onDone();
  }

  return (
    <Form submit="Save" onSubmit={save} onCancel={onDone}>
      <p className="soft">What runs now keeps its memory, domain and route out until it is next updated or released.</p>
      <div className="fields">
        {limitNames.map((name) => (
          <Field
            key={name}
            label={limits[name]}
            type="number"
            required
            value={typed[name] ?? String(settings[name])}
            onChange={(text) => setTyped({ ...typed, [name]: text })}
          />
        ))}
      </div>
      <Select
        label="Loosest mode"
        placeholder="That of the environment that it is made from"
        options={permissionModes.map((each) => [each, modeLabels[each]])}
        value={mode}
        onChange={setMode}
      />
      <div className="fields">
        <Field
          label="Domain"
          placeholder="None, or such as preview.example.com"
          hint="Each preview gets a name under it. Point a wildcard record at the server."
          value={domain}
          onChange={setDomain}
        />
        <Field label="User" required value={user} onChange={setUser} />
        <Field
          label="Password"
          type="password"
          autoComplete="new-password"
          hint={hasPassword ? 'Leave it empty to keep the one that is set.' : 'A domain needs one.'}
          value={password}
          onChange={setPassword}
        />
      </div>
      <Checkbox checked={pullRequests} onChange={setPullRequests}>
        Give each open pull request on GitHub a preview. One from a fork waits for your approval.
      </Checkbox>
      <Checkbox checked={routeOut} onChange={setRouteOut}>
        Let previews and environments with real data reach the internet. They could then mail real customers.
      </Checkbox>
    </Form>
  );
}
