import './side-list.css';
import { type ReactNode, useEffect, useRef } from 'react';
import { Link } from 'wouter';

interface Entry {
  path: string;
  title?: string;
}

interface SideListProps {
  label: string;
  /** What each entry's path follows. */
  base: string;
  /** Their titles are shown if there are several. */
  groups: readonly { title: string; views: readonly Entry[] }[];
  current: Entry | undefined;
  children: ReactNode;
}

/** A screen, with a list of its siblings beside it. */
export function SideList({ label, base, groups, current, children }: SideListProps): ReactNode {
  const list = useRef<HTMLElement>(null);
  useEffect(() => {
    if (current) list.current?.querySelector('[aria-current]')?.scrollIntoView({ block: 'nearest', inline: 'center' });
  }, [current]);
  return (
    <div className="with-side-list">
      <nav ref={list} className="side-list" aria-label={label}>
        {groups.flatMap(({ title, views }) => [
          groups.length > 1 && (
            <h2 key={title} className="soft small">
              {title}
            </h2>
          ),
          ...views.map((each) => (
            <Link key={each.path} href={base + each.path} aria-current={each === current ? 'page' : undefined}>
              {each.title}
            </Link>
          )),
        ])}
      </nav>
      {children}
    </div>
  );
}
