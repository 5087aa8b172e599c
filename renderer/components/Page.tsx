import type { ReactNode } from 'react';

interface PageProps {
  title: string;
  lead?: ReactNode;
  /** Buttons, across from the title. */
  actions?: ReactNode;
  /** For lists and tables. A form reads better narrow. */
  wide?: boolean;
  children?: ReactNode;
}

export function Page({ title, lead, actions, wide, children }: PageProps): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a page of text alone must still scroll from the keyboard
    <div className={wide ? 'page wide' : 'page'} tabIndex={0}>
      <div className="stack">
        <header className="row">
          <div className="grow">
            <h1>{title}</h1>
            {lead && <p className="soft">{lead}</p>}
          </div>
          {actions && <div className="row wraps">{actions}</div>}
        </header>
        {children}
      </div>
    </div>
  );
}
