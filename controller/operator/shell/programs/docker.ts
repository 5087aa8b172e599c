/** Docker and Compose, and the commands that they start in containers. */
import { basename } from 'node:path/posix';
import { assignmentEffect } from '../assignments.ts';
import { type Effect, type Invocation, literal, type Programs, readsIf, type Text, wordSet } from '../invocation.ts';
import { leadingOptionsOf, type Options, optionsOf } from '../options.ts';
import { isInData } from '../paths.ts';
import { copied } from './writes.ts';

const reading = wordSet(`ps ls list images inspect logs top stats port diff history events info version df volumes
  show services du search`);
const stopping = wordSet('stop kill restart pause down');
const groups = wordSet('container image volume network system builder buildx context service stack node secret config');
/** Any other image may do work of its own before it starts the command. */
const plainImage = /^(?:busybox|alpine|debian|ubuntu)(?::[\w.-]+)?$/;

/** `exec` and `run` have so many options with a value that it is shorter to list those without one. */
const switches =
  wordSet(`-d -i -t -T -P -q --rm --detach --interactive --tty --no-TTY --no-tty --privileged --init --read-only
  --no-deps --build --service-ports --use-aliases --quiet --quiet-pull --remove-orphans --publish-all --no-healthcheck
  --sig-proxy --oom-kill-disable --dry-run`);

function inContainer(call: Invocation, verb: string, args: Text[], isCompose: boolean): Effect[] {
  const options = leadingOptionsOf(args, (option) => !switches.has(option));
  const { has, values } = options;
  const [target = literal(''), ...command] = options.operands;
  const entrypoint = values('--entrypoint').filter(({ text }) => text !== '');
  const place = {
    folder: values('-w --workdir')[0]?.text.slice(-1_000) ?? '',
    dataMounts: dataMountsOf(call, options),
  };
  const settings = values('-e --env').map(({ text }) => assignmentEffect(text));
  const program = entrypoint.flatMap((each) => each.text.split(' ').map((text) => ({ ...each, text })));
  call.run([...program, ...command], place);
  if (verb === 'exec') return settings;

  const isPlain = has('--entrypoint') || (!isCompose && plainImage.test(target.text));
  // An image is often named for the program that it starts, as restic/restic is.
  if (!isPlain && !isCompose) call.run([literal(basename(target.text).split(':', 1)[0] ?? ''), ...command], place);
  const isPublic = values('-p --publish').some(({ text }) =>
    /^(?:0\.0\.0\.0:|\[::\]:)?[\d-]+(?::[\d-]+)?(?:\/\w+)?$/.test(text),
  );
  const leavesNothing = has('--rm') && !has('-d --detach') && (!isCompose || has('--no-deps'));
  return [...settings, isPublic ? 'opens-port' : readsIf(isPlain && leavesNothing && command.length > 0)];
}

function dataMountsOf({ place }: Invocation, { values }: Options): string[] {
  const mounts = values('-v --volume').map(({ text }) => text.split(':'));
  const holdData = mounts.filter(([source = '']) => /^\w[\w.-]*$/.test(source) || isInData(place, source));
  return holdData.slice(0, 20).flatMap(([, target]) => target?.slice(0, 200) || []);
}

function subcommand(call: Invocation, group: string, [first, ...args]: Text[]): Effect | Effect[] {
  const verb = first?.text ?? '';
  const isCompose = group === 'compose';
  const { has, words } = optionsOf(args, '-t --timeout --filter --format');
  if (verb === 'exec' || verb === 'run') return inContainer(call, verb, args, isCompose);
  if (verb === 'cp') {
    const [source = '', target = ''] = words.map((path) => path.replace(/^[^/:]*:/, ''));
    return target === '-' ? 'reads' : copied(call, [source], target);
  }
  if (group === 'volume' && /^(?:rm|remove|prune)$/.test(verb)) return 'deletes-volumes';
  if (/^(?:down|rm|remove|prune)$/.test(verb) && has('-v --volumes --volume'))
    return ['deletes-volumes', verb === 'down' ? 'disrupts' : 'changes'];
  if (isCompose && has('-V --renew-anon-volumes')) return 'deletes-volumes';
  if (verb === 'down' && has('--rmi')) return ['prunes-docker', 'disrupts'];
  if (verb === 'prune' && (/^(?:system|container)$/.test(group) || (group === 'image' && has('-a --all'))))
    return 'prunes-docker';
  if (group === 'system' && verb === 'reset') return 'deletes-volumes';
  if (stopping.has(verb) || (/^(?:stack|service)$/.test(group) && verb === 'rm')) return 'disrupts';
  return readsIf(reading.has(verb) || (isCompose && verb === 'config' && !has('-o --output --lock-image-digests')));
}

function compose(call: Invocation, args: Text[]): Effect | Effect[] {
  const valued = '-f -p --file --project-name --project-directory --env-file --profile --progress --ansi --parallel';
  return subcommand(call, 'compose', leadingOptionsOf(args, valued).operands);
}

export const docker: Programs = {
  'docker podman nerdctl': (call) => {
    const { operands, words, has } = leadingOptionsOf(call.args, '-H -c -l --host --context --config --log-level');
    const [first = ''] = words;
    if (first === '') return readsIf(has('-v --version'));
    if (first === 'compose') return compose(call, operands.slice(1));
    return groups.has(first) ? subcommand(call, first, operands.slice(1)) : subcommand(call, '', operands);
  },
  'compose docker-compose podman-compose': (call) => compose(call, call.args),
};
