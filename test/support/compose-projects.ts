// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are Compose's variables
import fc from 'fast-check';
import { scratchFolder, writeFiles } from './scratch.ts';

/** A folder like an exported commit. */
export const writeCommit = (files, folder = scratchFolder()) => writeFiles(folder, files);

/** YAML in flow style. `{ raw }` stands as it is, and `{ tag, value }` is a tagged value. */
function yaml(value) {
  if (value?.raw) return value.raw;
  if (value?.tag) return `${value.tag} ${yaml(value.value)}`;
  if (Array.isArray(value)) return `[${value.map(yaml).join(', ')} ]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const entries = Object.entries(value).filter(([, each]) => each !== undefined);
  return `{${entries.map(([key, each]) => `${key}: ${yaml(each)}`).join(', ')} }`;
}

const oneOf = fc.constantFrom;
const some = (...items) => fc.shuffledSubarray(items, { maxLength: Math.min(items.length, 3) });
const sometimes = (arbitrary, oneIn = 3) =>
  fc.oneof({ arbitrary: fc.constant(undefined), weight: oneIn - 1 }, { arbitrary, weight: 1 });
const tagged = (arbitrary) =>
  fc.oneof(
    { arbitrary, weight: 5 },
    arbitrary.map((value) => ({ tag: '!override', value })),
    oneOf(null, []).map((value) => ({ tag: '!reset', value })),
  );

const name = oneOf('SET', 'EMPTY', 'UNSET', 'SECRET', 'NESTED', 'QUOTED', 'INNER', 'COMPOSE_PROJECT_NAME');
export const { template } = fc.letrec((tie) => ({
  piece: fc.oneof(
    { maxDepth: 2 },
    oneOf('a', ' ', '$$', '$ ', '$1', '-', ':', '?', '{x}', '$${SET}', 'é'),
    name.map((each) => `$${each}/`),
    name.map((each) => `\${${each}}`),
    oneOf('${SET:?needed}', '${EMPTY?}'),
    fc.tuple(name, oneOf(':-', '-', ':+', '+'), tie('template')).map((parts) => `\${${parts.join('')}}`),
  ),
  template: fc.array(tie('piece'), { maxLength: 3 }).map((pieces) => pieces.join('')),
}));

const flag = oneOf(true, false, 'true', 'false', 'Yes', 'off', '${ON}', '${UNSET:-false}', { raw: 'on' });
const pairs = fc.dictionary(oneOf('A', 'B', 'SET', 'UNSET'), fc.oneof(template, oneOf(null, 7)), { maxKeys: 3 });
const asList = (mapping) => Object.entries(mapping).map(([key, value]) => (value === null ? key : `${key}=${value}`));

const fields = {
  image: oneOf('shop', 'postgres:${UNSET:-16}', 'registry.example/${SET}'),
  privileged: tagged(flag),
  command: tagged(oneOf(['serve'], ['work', '$SET'])),
  cap_add: tagged(some('SYS_ADMIN', 'cap_sys_module', 'NET_ADMIN')),
  deploy: tagged(oneOf({ replicas: 2 }, { replicas: '${UNSET:-3}' })),
  user: oneOf('1000', '${UNSET:-7}'),
  pid: oneOf('host', '${UNSET:-host}'),
  profiles: tagged(some('tools', 'debug', '${UNSET:-extra}')),
  build: tagged(
    oneOf('.', './api', '..', { dockerfile: 'Other' }, { context: 'api', target: 'dev' }, 'https://git.example/a.git'),
  ),
  ports: tagged(
    some(3000, '80:3000', '${PORT}:${UNSET:-8080}', '127.0.0.1::81', '[::1]:82:82/udp', '90-91:70-71', '60-61:62', {
      target: '${PORT}',
      published: '83',
    }),
  ),
  expose: tagged(some(9000, '9001/tcp', '$PORT')),
  environment: tagged(fc.oneof(pairs, pairs.map(asList))),
  labels: tagged(fc.oneof(pairs, pairs.map(asList))),
  env_file: tagged(oneOf('a.env', ['./b.env'], [{ path: '../c.env', required: 'false' }])),
  depends_on: tagged(oneOf(['db'], { db: { condition: 'service_healthy' } })),
  links: oneOf(['db:database']),
  secrets: some('key'),
  volumes: tagged(
    some(
      '/cache',
      'data:/data',
      'engine:/engine',
      './files:/data:ro,z',
      '../up:/up/',
      '~/.ssh:/keys',
      '${PWD}/here:/here',
      '${SOCKET}:/socket:ro',
      '/etc:/socket',
      { type: 'bind', source: 'conf', target: '/conf', read_only: 'true' },
      { type: 'tmpfs', target: '/cache' },
    ),
  ),
};

const service = (bases = []) =>
  fc.record({
    '<<': sometimes(fc.constant({ raw: '*common' }), 4),
    extends: bases.length > 0 ? sometimes(oneOf(...bases), 2) : fc.constant(undefined),
    ...Object.fromEntries(Object.entries(fields).map(([key, arbitrary]) => [key, sometimes(arbitrary)])),
  });
const runnable = (bases) => service(bases).map((it) => ({ ...it, image: it.image ?? 'shop' }));
const document = (model) =>
  fc.record(model).map((rest) => yaml({ 'x-common': { raw: '&common {privileged: "y", ports: ["99:99"]}' }, ...rest }));
const services = (model) => ({ services: fc.record(model) });
const fromLibrary = (folder) => ['base', 'more'].map((each) => ({ file: `${folder}/library.yaml`, service: each }));

/** Compose's answer has no `env_file`, so each file that one may lead to sets a variable that tells its path. */
const envFiles = ['', 'deploy/', 'shared/', 'shared/deeper/', 'stack/', 'stack/inner/']
  .flatMap((folder) => ['a', 'b', 'c'].map((name) => `${folder}${name}.env`))
  .map((path, index) => [path, fc.constant(`ENV_FILE_${index}=${path}`)]);

/** A project that uses much of what Compose has for spreading services over files. Its main files are in `deploy/`. */
export const composeProject = fc.record({
  files: fc.record({
    ...Object.fromEntries(envFiles),
    'deploy/.env': oneOf('', 'COMPOSE_PROFILES=debug, extra\n').map(
      (more) =>
        `SET=set\nEMPTY=\nON=true\nPORT=8000\nSOCKET=/var/run/docker.sock\nSECRET=committed\nNESTED="\${SET}-\\$x"\nQUOTED='$SET'\n${more}`,
    ),
    'deploy/compose.yaml': document({
      include: sometimes(
        oneOf(
          ['../stack/app.yaml'],
          [{ path: ['../stack/app.yaml', '../stack/tuning.yaml'] }],
          [{ path: '../stack/app.yaml', project_directory: '../stack/./', env_file: '../stack/other.env' }],
        ),
        2,
      ),
      ...services({
        db: fc.constant({ image: 'postgres' }),
        web: runnable(fromLibrary('../shared')),
        worker: runnable(['web', { service: 'web' }]),
      }),
      volumes: fc.constant({ data: null, engine: { driver_opts: { type: 'none', o: 'bind', device: '/var/run' } } }),
      secrets: fc.constant({ key: { file: './key.txt' } }),
    }),
    'deploy/override.yaml': fc
      .array(
        document(
          services({ web: service(), worker: sometimes(fc.oneof(service(), oneOf({ tag: '!reset', value: null }))) }),
        ),
        {
          minLength: 1,
          maxLength: 2,
        },
      )
      .map((documents) => documents.join('\n---\n')),
    'shared/library.yaml': document(
      services({ base: service([{ file: 'deeper/first.yaml', service: 'first' }]), more: service(['base']) }),
    ),
    'shared/deeper/first.yaml': document(services({ first: service() })),
    'stack/app.yaml': document({
      include: sometimes(fc.constant(['inner/job.yaml'])),
      ...services({ app: runnable(fromLibrary('../shared')) }),
    }),
    'stack/tuning.yaml': document(services({ app: service() })),
    'stack/inner/job.yaml': document(services({ job: runnable() })),
    'stack/.env': fc.constant('INNER=from-$SET\nSET=inner\nON=false\n'),
    'stack/other.env': fc.constant('INNER=other\nUNSET=\n'),
  }),
  composeFiles: oneOf(['deploy/compose.yaml'], ['deploy/compose.yaml', 'deploy/override.yaml']),
  values: oneOf({}, { SECRET: 'a $SET "b"', ON: 'no' }),
  profiles: oneOf([], [], ['tools'], ['*']),
});
