import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { NotFound } from '../shell/NotFound.tsx';
import { SideList } from '../shell/SideList.tsx';
import { groups, sections } from './sections.ts';

export function SettingsLayout(): ReactNode {
  const [location] = useLocation();
  const wanted = location.replace(/^\/settings|\/$/g, '');
  const section = wanted ? sections.find(({ path }) => path === wanted) : sections[0];
  return (
    <SideList label="Settings" base="/settings" groups={groups} current={section}>
      {section ? <section.screen /> : <NotFound />}
    </SideList>
  );
}
