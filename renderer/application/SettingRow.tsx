import type { ReactNode } from 'react';

interface SettingRowProps {
  label: string;
  /** What changes it. */
  control: ReactNode;
  /** Its value, in words. */
  children: ReactNode;
}

/** One row of a `.list` of settings. */
export function SettingRow({ label, control, children }: SettingRowProps): ReactNode {
  return (
    <li className="setting row">
      <div className="grow">
        <h2>{label}</h2>
        <div className="soft">{children}</div>
      </div>
      {control}
    </li>
  );
}
