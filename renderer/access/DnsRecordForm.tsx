import './access.css';
import { type ReactNode, useState } from 'react';
import { type DnsRecord, describeRecords } from '../../controller/contract/domains.ts';
import { domainRoutes } from '../../controller/contract/routes/domains.ts';
import { call } from '../api/call.ts';
import { CopyButton } from '../components/CopyButton.tsx';
import { Form } from '../components/Form.tsx';

interface DnsRecordFormProps {
  applicationId: string;
  record: DnsRecord;
  zone: string | null;
  actions: ReactNode;
}

export function DnsRecordForm({ applicationId, record, zone, actions }: DnsRecordFormProps): ReactNode {
  const [instead, setInstead] = useState<DnsRecord[] | null>(null);
  async function check(): Promise<void> {
    setInstead((await call(domainRoutes.checkDnsRecords, { applicationId })).instead);
  }
  // Providers' forms add the zone to the name themselves.
  const name = zone ? record.name.slice(0, -zone.length - 1) || '@' : record.name;
  return (
    <Form submit="Check now" onSubmit={check} actions={actions}>
      <ul className="list dns-record">
        {Object.entries({ Type: record.type, Name: name, Value: record.value }).map(([label, text]) => (
          <li key={label} className="row">
            <span className="soft">{label}</span>
            <code className="grow">{text}</code>
            <CopyButton label={`Copy ${label.toLowerCase()}`} text={text} />
          </li>
        ))}
      </ul>
      <p className="soft" role="status">
        {instead && `Not there yet: ${record.name} has ${describeRecords(instead)}. `}
        Hallvi keeps checking, and carries on by itself.
      </p>
    </Form>
  );
}
