import { type ReactNode, useState } from 'react';
import { loopbackNames } from '../../controller/contract/addresses.ts';
import type { HubConnection } from '../../controller/contract/handoffs.ts';
import { hubRoutes } from '../../controller/contract/routes/handoffs.ts';
import { call } from '../api/call.ts';
import { Checkbox } from '../components/Checkbox.tsx';
import { Field } from '../components/Field.tsx';
import { Form } from '../components/Form.tsx';

export function HubForm({ current, onCancel }: { current?: HubConnection; onCancel?(): void }): ReactNode {
  const [url, setUrl] = useState(current?.url ?? 'http://127.0.0.1:3006');
  const [token, setToken] = useState('');
  const [allowHttp, setAllowHttp] = useState(current?.allowHttp ?? false);
  const address = URL.canParse(url) ? new URL(url) : undefined;
  const inTheClear = address?.protocol === 'http:' && !loopbackNames.includes(address.hostname);

  return (
    <Form
      submit="Check and connect"
      onSubmit={() => call(hubRoutes.connect, { body: { url, token, allowHttp: inTheClear && allowHttp } })}
      onCancel={onCancel}
    >
      <Field label="Hub address" required value={url} onChange={setUrl} />
      {inTheClear && (
        <Checkbox checked={allowHttp} onChange={setAllowHttp}>
          Send the token over plain HTTP. This network is private, as a VPN is.
        </Checkbox>
      )}
      <Field
        label="Access token"
        hint="The Hub’s CLI_API_TOKEN. It is sealed on this computer, and never reaches Pi or a log."
        type="password"
        required
        value={token}
        onChange={setToken}
      />
    </Form>
  );
}
