import { z } from 'zod';
import { parseInput } from '../../contract/inputs.ts';
import { Refusal } from '../../contract/refusal.ts';
import { variableInput, variableName } from '../../contract/variables.ts';
import { findEvent, logEvent, outcomeOf } from '../../ledger/history/log.ts';
import { type CommandContext, gatedCommand } from '../../operator/command.ts';
import { ask } from '../../operator/fields.ts';
import { asksUnlessBypass, asksWithCause } from '../../operator/gate.ts';
import { findVariable, saveVariable } from '../../store/variables.ts';
import { storedKind } from '../../vault/environment.ts';
import { passwordWarnings } from '../secrets/in-use.ts';

interface Setting {
  name: string;
  value: string;
}

const assignment = /^([^\s=]+)[ \t]*=[ \t]*(.*)$/s;
const takesEffect = 'It takes effect at the next release or /restart.';

export const setVariable = gatedCommand({
  name: 'set_variable',
  inPreviews: true,
  description: 'Set a variable, never a secret. It takes effect at the next deploy or restart.',
  rules: asksWithCause,
  slash: {
    words: '/set',
    help: 'Set a variable, for the next release or restart',
    parse: (setting) => (assignment.test(setting) ? { setting } : undefined),
    usage:
      'Write /set NAME=VALUE, as in: /set LOG_LEVEL=debug. Secrets go in the application’s Settings, under Variables.',
    argument: ({ setting }) => setting,
    rules: asksUnlessBypass('It was sent with /set, so no model has judged it.'),
  },
  verb: {
    name: 'set-variable',
    description: 'Set a plain variable, never a secret. It takes effect at the next deploy or restart.',
    inputs: { setting: 'NAME=VALUE' },
    positional: ['setting'],
  },
  // One text, so that redaction knows a credential by its name when the call is recorded.
  input: z.object({ setting: variableInput.shape.value.describe('NAME=VALUE'), ask }),
  /** `previous` is null for a new variable. */
  result: z.object({ name: z.string(), changed: z.boolean(), previous: z.string().nullable() }),

  prepare({ setting, ask }, context) {
    const { name, value } = readSetting(setting);
    refuseSecrets({ name, value }, context);
    const previous = findVariable(context.store, context.application.id, name);
    return {
      plan: { name, value },
      ask,
      preview: {
        intent: `Set the variable ${name}`,
        target: 'Its variables',
        command: `${name}=${value}`,
        details: [
          { label: 'Its value now', value: previous === undefined ? 'Not set' : previous || 'Empty' },
          { label: 'Takes effect', value: 'At the next release or restart' },
        ],
        secrets: [],
        risks: [],
      },
    };
  },

  async run({ name, value }, context) {
    const { store, vault, application, executionId } = context;
    // The owner may have made it a secret while this waited.
    refuseSecrets({ name, value }, context);
    const previous = findVariable(store, application.id, name) ?? null;
    const result = { name, changed: previous !== value, previous };
    if (!result.changed)
      return { status: 'succeeded', summary: `${name} has that value already.`, result, ownFields: ['name'] };

    store.write(() => {
      saveVariable(store, application.id, name, value);
      const call = findEvent(store, application.id, 'execution', executionId);
      const summary = `${previous === null ? 'Added' : 'Changed'} the variable ${name}.`;
      logEvent(store, application.id, {
        ...outcomeOf(call),
        topic: 'variables',
        subject: '',
        summary,
        causes: [call],
        mayRepeat: true,
      });
      store.announce({ topic: 'application', applicationId: application.id });
    });
    vault.showVariables();
    const warnings = await passwordWarnings(context, application, previous === null ? [] : [name]);
    return {
      status: 'succeeded',
      summary: [`Set ${name}.`, takesEffect, ...warnings].join(' '),
      result,
      ownFields: ['name'],
    };
  },
});

/** The value is literal, but for one pair of quotes around all of it, which people write from habit. */
function readSetting(text: string): Setting {
  const [, name, written = ''] = assignment.exec(text) ?? [];
  if (!name) throw new Refusal(400, 'Write the setting as NAME=VALUE.');
  const [, value = written] = /^"([^"]*)"$/.exec(written) ?? /^'([^']*)'$/.exec(written) ?? [];
  return { name: parseInput(variableName, name), value };
}

/** A variable is shown everywhere, so only the owner may make one of what would otherwise be hidden. */
function refuseSecrets({ name, value }: Setting, context: CommandContext): void {
  const { store, vault, application } = context;
  if (storedKind(context, name) === 'secret')
    throw new Refusal(
      409,
      `${name} is a secret. Only the owner changes it, in the application’s Settings, under Variables.`,
    );
  const lines = `${name}=${value}\n${name}="${value}"\n`;
  if (vault.heldIn(value) || (vault.redact(lines) !== lines && findVariable(store, application.id, name) !== value))
    throw new Refusal(
      400,
      `${name} would hold what looks like a credential, and a variable is never hidden. The owner can store it in the application’s Settings, under Variables, as a secret or a variable.`,
    );
}
