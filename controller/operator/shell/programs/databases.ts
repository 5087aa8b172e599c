/** The clients and tools of databases. */
import { type Effect, type Invocation, joined, type Programs, readsIf, type Text, wordSet } from '../invocation.ts';
import { leadingOptionsOf, optionsOf } from '../options.ts';
import { writeTo } from '../paths.ts';
import { codeEffect } from './code.ts';
import { loadsDump, sqlEffect } from './sql.ts';

/** Judges what a client is given as arguments, or else on its input. */
function session(call: Invocation, given: Text[], dialect?: 'mysql'): Effect[] {
  return (given.length > 0 ? given : [call.input()]).map((sql) => {
    for (const [, command = ''] of sql.text.matchAll(/(?:\\!|^\.shell|^\.system|^system) (.*)/gm))
      call.script({ ...sql, text: command });
    const files = sql.text.match(/^(?:\\ir?|source|\.read) .*/gm)?.join(' ');
    if (loadsDump(sql.origin) || loadsDump(files) || /^\.restore /m.test(sql.text)) return 'deletes-rows';
    return sqlEffect(sql, dialect);
  });
}

const redisReads =
  wordSet(`ping info dbsize time role lastsave echo select auth get mget strlen getrange exists type ttl pttl keys
  scan randomkey hget hmget hgetall hkeys hvals hlen hexists hscan llen lrange lindex scard smembers sismember sscan
  zcard zcount zrange zrevrange zrangebyscore zscore zrank zscan xlen xrange xrevrange xinfo xpending object monitor`);
const redisReadingPairs =
  /^(?:config get|client (?:list|info)|memory (?:usage|stats|doctor)|slowlog (?:get|len)|cluster (?:info|nodes))$/;
const redisDeletes = wordSet('flushall flushdb ltrim zremrangebyscore zremrangebyrank xtrim swapdb replicaof slaveof');
/** Removing what the command itself names is an edit. Keys that come from a search could be all of them. */
const redisRemoves = wordSet('del unlink getdel hdel srem lrem zrem xdel');

function redisEffect(words: string[], known: boolean): Effect {
  const [verb = '', second = ''] = words.slice(0, 2).map((word) => word.toLowerCase());
  if (redisRemoves.has(verb)) return known ? 'changes' : 'deletes-rows';
  const scripted = verb === 'eval' && /['"](?:del|unlink|flush)/.test(second);
  if (redisDeletes.has(verb) || scripted || `${verb} ${second}` === 'shutdown nosave') return 'deletes-rows';
  return verb === 'shutdown'
    ? 'disrupts'
    : readsIf(redisReads.has(verb) || redisReadingPairs.test(`${verb} ${second}`));
}

const mongoReads =
  wordSet(`find findOne count countDocuments estimatedDocumentCount distinct aggregate sort limit skip toArray
  pretty explain stats getCollectionNames getCollection getSiblingDB getIndexes getName serverStatus version hello status
  print printjson stringify ObjectId ISODate Date`);

function mongoEffect(call: Invocation, code: Text): Effect {
  const effect = codeEffect(call, code);
  const text = code.text.replace(/db\.(?:admin|run)Command\(\W{0,3}ping\b/g, '');
  const calls = [...text.matchAll(/\b(\w+)\s?\(/g)];
  const allNamed = calls.length === text.split('(').length - 1;
  const reads = code.known && allNamed && calls.every(([, name = '']) => mongoReads.has(name));
  return effect === 'changes' && reads && !/\$(?:out|merge)|`/.test(text) ? 'reads' : effect;
}

export const databases: Programs = {
  psql: (call) => {
    const { has, values } = optionsOf(call.args, '-c -f -d -h -p -U -v -o -L -F -P -R --command --file --set');
    if (has('-l --list') && !has('-o --output')) return 'reads';
    const files = values('-f --file');
    const given = [
      ...values('-c --command'),
      ...files.map((file) => (file.text === '-' ? call.input() : fromFile(file))),
    ];
    // A variable is put into the SQL as it is.
    const variables = values('-v --set --variable').filter(({ text }) => !text.startsWith('ON_ERROR_STOP='));
    return [readsIf(!has('-o -L --output --log-file') && variables.length === 0), ...session(call, given)];
  },
  'mysql mariadb': (call) => {
    // -p takes a value only when it is attached, and its letters are no options.
    const args = call.args.filter(({ text }) => !text.startsWith('-p'));
    const { has, values } = optionsOf(args, '-e -u -h -P -D -S --execute --init-command');
    return [readsIf(!has('--tee --pager --init-command')), ...session(call, values('-e --execute'), 'mysql')];
  },
  'sqlite3 sqlite duckdb': (call) => {
    const args = call.args.map((arg) => (/^-\w/.test(arg.text) ? { ...arg, text: `-${arg.text}` } : arg));
    const { has, values, operands } = optionsOf(args, '--cmd --init --separator --newline --nullvalue --c');
    const given = [...operands.slice(1), ...values('--c')];
    const first = values('--cmd').map((sql) => sqlEffect(sql));
    return [readsIf(!has('--init --A')), ...first, ...session(call, given)];
  },
  'clickhouse-client cqlsh': (call) => [
    'changes',
    ...session(call, optionsOf(call.args, '-q -e --query --execute').values('-q -e --query --execute'), 'mysql'),
  ],
  'redis-cli valkey-cli keydb-cli': (call) => {
    const valued = '-h -p -a -n -u -s -r -i --user --pass --pattern --count --cacert --cert --key --rdb --eval';
    const { has, operands, words } = leadingOptionsOf(call.args, valued);
    const own = readsIf(!has('--rdb --eval --pipe --cluster --lru-test'));
    if (words.length > 0) return [own, redisEffect(words, joined(operands).known)];
    if (has('--scan --stat --bigkeys --memkeys --latency')) return own;
    const { text, known, origin = '' } = call.input();
    const lines = text.split('\n').filter((line) => line.trim());
    const piped = (origin.match(/\w+/g) ?? []).map((word) => redisEffect([word], false));
    return [own, ...piped, ...lines.map((line) => redisEffect(line.trim().split(/\s+/), known))];
  },
  'mongosh mongo': (call) => {
    const { has, values, words } = optionsOf(call.args, '--eval -u -p -f --file');
    const given = values('--eval');
    const runsFile = has('-f --file') || words.some((word) => word.endsWith('.js'));
    return [readsIf(!runsFile), ...(given.length > 0 ? given : [call.input()]).map((code) => mongoEffect(call, code))];
  },
  'dropdb pg_dropcluster': () => 'deletes-rows',
  pg_resetwal: ({ args }) => (optionsOf(args, '-D').has('-n -V -? --dry-run') ? 'reads' : 'deletes-rows'),
  pg_restore: ({ args }) => {
    const { has } = optionsOf(args, '-d -f -h -p -U -F -j -n -t -L');
    return has('-c --clean') ? 'deletes-rows' : readsIf(has('-l --list') && !has('-f --file'));
  },
  'pg_dump pg_dumpall': ({ args, place }) =>
    optionsOf(args, '-f --file -d -h -p -U -F -n -t -T -Z')
      .values('-f --file')
      .map(({ text }) => writeTo(place, text)),
  'mysqldump mariadb-dump': ({ args }) =>
    readsIf(!args.some(({ text }) => /^(?:-[rTF]|--(?:result-file|tab|flush|delete))/.test(text))),
  'mysqladmin mariadb-admin': ({ args }) => {
    const own = args.filter(({ text }) => !text.startsWith('-p'));
    const { words } = optionsOf(own, '-u -h -P -S --user --host');
    if (words.some((word) => /^drop$/i.test(word))) return 'deletes-rows';
    if (words.includes('shutdown')) return 'disrupts';
    return readsIf(words.every((word) => /^(?:ping|status|extended-status|processlist|variables|version)$/.test(word)));
  },
  'mongorestore mongoimport mysqlimport': ({ args }) =>
    /(?:^| )--(?:drop|delete|replace|mode[= ](?:upsert|delete))\b/.test(joined(args, ' ').text)
      ? 'deletes-rows'
      : 'changes',
};

const fromFile = ({ text, origin = '' }: Text): Text => ({ text: '', known: false, origin: `${text} ${origin}` });
