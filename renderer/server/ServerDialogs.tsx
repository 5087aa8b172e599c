import { type ReactNode, useState } from 'react';
import { serverRoutes } from '../../controller/contract/routes/servers.ts';
import type { ServerItem } from '../../controller/contract/servers.ts';
import { call } from '../api/call.ts';
import { Confirm } from '../components/Confirm.tsx';
import { Dialog } from '../components/Dialog.tsx';
import { Field } from '../components/Field.tsx';
import { Form } from '../components/Form.tsx';
import { privateAddressHint } from './AddServerDialog.tsx';

interface DialogProps {
  server: ServerItem;
  onClose(): void;
}

export function EditServerDialog({ server, onClose }: DialogProps): ReactNode {
  const { id, name, label, host, clusterOf } = server;
  const [typed, setTyped] = useState(name ?? '');
  const [address, setAddress] = useState(host.kind === 'ssh' ? host.address : '');
  const [privateAddress, setPrivateAddress] = useState(server.privateAddress ?? '');
  async function save(): Promise<void> {
    const moved = host.kind === 'ssh' && address !== host.address ? { ...host, address } : undefined;
    if (moved) await call(serverRoutes.check, { body: moved });
    const body = {
      name: typed.trim() || null,
      host: moved,
      privateAddress: clusterOf ? undefined : privateAddress.trim() || null,
    };
    await call(serverRoutes.change, { serverId: id, body });
    onClose();
  }
  return (
    <Dialog title={`Edit ${name ?? label}`} onClose={onClose}>
      <Form submit="Save" onSubmit={save} onCancel={onClose}>
        <Field label="Name" value={typed} onChange={setTyped} />
        {host.kind === 'ssh' && (
          <Field
            label="Address"
            hint="Its applications follow. It must show the same host key there."
            required
            value={address}
            onChange={setAddress}
          />
        )}
        {host.kind === 'ssh' && (
          <Field
            label="Private address"
            hint={clusterOf ? 'Its cluster uses this. To change it, take the server out first.' : privateAddressHint}
            readOnly={Boolean(clusterOf)}
            value={privateAddress}
            onChange={setPrivateAddress}
          />
        )}
      </Form>
    </Dialog>
  );
}

export function ForgetServerDialog({ server: { id, name, label, costs }, onClose }: DialogProps): ReactNode {
  return (
    <Confirm
      title={`Forget ${name ?? label}`}
      submit="Forget server"
      onConfirm={() => call(serverRoutes.forget, { serverId: id })}
      onClose={onClose}
    >
      <p>
        Nothing is sent to it. What runs there keeps running, and Hallvi no longer lists what it serves to the public.
        {costs.length > 0 && ' Hetzner goes on billing it.'}
      </p>
    </Confirm>
  );
}

export function DeleteServerDialog({ server: { id, name, label, host }, onClose }: DialogProps): ReactNode {
  const [address, setAddress] = useState('');
  const wanted = host.kind === 'ssh' ? host.address : '';
  return (
    <Dialog title={`Delete ${name ?? label} at Hetzner`} onClose={onClose}>
      <p>
        <strong>Everything on it is erased</strong>, with any backups that are kept on it or by Hetzner. That cannot be
        undone. Billing for it ends.
      </p>
      <Form
        submit="Delete server"
        danger
        disabled={address.trim() !== wanted}
        onSubmit={() => call(serverRoutes.destroy, { serverId: id, body: { address } }).then(onClose)}
        onCancel={onClose}
      >
        <Field label={`Type “${wanted}” to confirm`} value={address} onChange={setAddress} />
      </Form>
    </Dialog>
  );
}
