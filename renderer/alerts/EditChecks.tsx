import { type ReactNode, useState } from 'react';
import { limits } from '../../controller/contract/limits.ts';
import { applicationRoutes } from '../../controller/contract/routes/applications.ts';
import type { WatchSettings } from '../../controller/contract/watching.ts';
import { call } from '../api/call.ts';
import { Dialog } from '../components/Dialog.tsx';
import { Field } from '../components/Field.tsx';
import { Form } from '../components/Form.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';

type EditChecksProps = ApplicationProps & { settings: WatchSettings; onClose(): void };

export function EditChecks({ application, settings, onClose }: EditChecksProps): ReactNode {
  const [seconds, setSeconds] = useState(String(settings.checkIntervalSeconds));
  const [investigateIncidents, setInvestigates] = useState(settings.investigateIncidents);
  const change = { checkIntervalSeconds: Number(seconds), investigateIncidents };
  return (
    <Dialog title={`Checks of ${application.name}`} onClose={onClose}>
      <Form
        submit="Save"
        onSubmit={() => call(applicationRoutes.change, { applicationId: application.id, body: change }).then(onClose)}
        onCancel={onClose}
      >
        <Field
          label="Seconds between checks"
          hint={`An outage is confirmed by ${limits.failuresInARow} failures in a row.`}
          inputMode="numeric"
          value={seconds}
          onChange={setSeconds}
        />
        <div>
          <label className="row">
            <input
              type="checkbox"
              checked={investigateIncidents}
              onChange={(event) => setInvestigates(event.target.checked)}
            />
            Have Pi investigate each incident by itself
          </label>
          <p className="soft small">Once an incident, under this application’s permission mode. It uses your model.</p>
        </div>
      </Form>
    </Dialog>
  );
}
