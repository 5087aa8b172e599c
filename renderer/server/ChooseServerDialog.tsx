import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import type { ServerItem } from '../../controller/contract/servers.ts';
import { Dialog } from '../components/Dialog.tsx';
import { Form } from '../components/Form.tsx';
import { Select } from '../components/Select.tsx';

interface ChooseServerProps {
  title: string;
  submit: string;
  danger?: boolean;
  servers: ServerItem[];
  /** Receives the server as a command takes it. */
  onChoice(server: string): Promise<unknown>;
  onClose(): void;
  /** What choosing one does. */
  children: ReactNode;
}

export function ChooseServerDialog(props: ChooseServerProps): ReactNode {
  const { title, submit, danger, servers, onChoice, onClose, children } = props;
  const [server, setServer] = useState('');
  return (
    <Dialog title={title} onClose={onClose}>
      <p>{children}</p>
      <Form submit={submit} danger={danger} disabled={!server} onSubmit={() => onChoice(server)} onCancel={onClose}>
        {servers.length > 0 && (
          <Select
            label="Server"
            placeholder="Choose a server"
            options={servers.map(({ id, name, label }) => [name ?? id, name ?? label])}
            value={server}
            onChange={setServer}
          />
        )}
        <p className="soft small">
          {servers.length === 0 && 'No other stored server is free. '}Add one under <Link href="/servers">Servers</Link>
          .
        </p>
      </Form>
    </Dialog>
  );
}
