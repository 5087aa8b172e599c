import './tokens.css';
import './base.css';
import './components/components.css';
import './desktop/starting.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { App } from './App.tsx';
import { followFeed } from './api/feed.ts';
import { keepQueriesFresh, queryClient } from './api/queries.ts';
import { keepSessionOverReloads, startSession } from './api/sign-in.ts';

keepQueriesFresh();
followFeed();
keepSessionOverReloads();
void startSession();

createRoot(document.getElementById('root') as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <App />
    </QueryClientProvider>
  </StrictMode>,
);
