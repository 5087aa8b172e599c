import { ChevronsUpDown, Shield, ShieldOff } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { modeLabels, type PermissionMode, permissionModes } from '../../controller/contract/wire.ts';
import { Menu, MenuItem } from '../components/Menu.tsx';
import { clockTime } from '../components/Moment.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import { ExceptionsDialog } from './ExceptionsDialog.tsx';

const explanations: Record<PermissionMode, string> = {
  'always-ask': 'Every command waits for you.',
  'pi-decides':
    'A command waits when Pi asks, when it may destroy data, when it is a /run, or when it runs on this computer.',
  bypass: 'Nothing waits, not even deleting or spending, unless you have releases always ask.',
};

const expiries = { '15 minutes': 900, '1 hour': 3_600, '8 hours': 28_800 };

export function describeMode({ permissionMode, bypassUntil, lastingMode }: ApplicationProps['application']): string {
  return (
    modeLabels[permissionMode] +
    (bypassUntil ? ` until ${clockTime(bypassUntil)}, then ${modeLabels[lastingMode]}` : '')
  );
}

interface ModeButtonProps extends ApplicationProps {
  onChange(change: { permissionMode: PermissionMode; bypassSeconds?: number }): void;
}

export function ModeButton({ application, onChange }: ModeButtonProps): ReactNode {
  const [editing, setEditing] = useState(false);
  const bypassing = application.permissionMode === 'bypass';
  const Icon = bypassing ? ShieldOff : Shield;
  const label = describeMode(application);
  const button = (
    <button
      type="button"
      className={bypassing ? 'button quiet bypassing' : 'button quiet'}
      aria-label={`Permission mode: ${label}`}
    >
      <Icon size={14} aria-hidden />
      {label}
      <ChevronsUpDown size={12} aria-hidden />
    </button>
  );
  return (
    <>
      {/* In the message box it has no room below, and opens upwards. */}
      <Menu button={button}>
        {permissionModes.map((mode) => (
          <MenuItem
            key={mode}
            chosen={mode === application.permissionMode && !application.bypassUntil}
            onSelect={() => onChange({ permissionMode: mode })}
          >
            <div className="grow">
              <strong>{modeLabels[mode]}</strong>
              <p className="soft small">{explanations[mode]}</p>
            </div>
          </MenuItem>
        ))}
        <hr />
        {Object.entries(expiries).map(([length, bypassSeconds]) => (
          <MenuItem key={length} onSelect={() => onChange({ permissionMode: 'bypass', bypassSeconds })}>
            Bypass for {length}
          </MenuItem>
        ))}
        <hr />
        <MenuItem onSelect={() => setEditing(true)}>Exceptions…</MenuItem>
      </Menu>
      {editing && <ExceptionsDialog application={application} onClose={() => setEditing(false)} />}
    </>
  );
}
