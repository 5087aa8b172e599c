import type { Check } from './check.ts';

export const serverCheck: Check = {
  id: 'server',
  name: 'Server',
  outage: true,
  applies: ({ application }) => application.host?.kind === 'ssh',

  judge({ inspection }) {
    if (!inspection?.failure) return { finding: { status: 'passed', found: 'The server answers' } };
    const { refused, message: detail } = inspection.failure;
    // A locked SSH agent is no outage.
    return {
      finding: refused
        ? {
            status: 'warning',
            found: 'Hallvi cannot sign in to the server',
            detail,
            nextStep: 'Fix it, then send /check.',
          }
        : { status: 'failed', found: 'The server does not answer', detail, nextStep: 'Check that it is on.' },
    };
  },
};
