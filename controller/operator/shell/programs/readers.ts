/** Programs that change nothing, always or when called in a certain way. */
import { type Effect, names, type Programs, type Rule, readsIf } from '../invocation.ts';
import { optionsOf } from '../options.ts';
import { writeTo } from '../paths.ts';
import { sqlEffect } from './sql.ts';
import { settingOf } from './wrappers.ts';

const unless =
  (changing: string, valued = ''): Rule =>
  ({ args }) =>
    readsIf(!optionsOf(args, valued).has(changing));

const onlyWith =
  (reading: string): Rule =>
  ({ args }) =>
    readsIf(optionsOf(args).has(reading));

const subcommands =
  (reading: string): Rule =>
  ({ args }) =>
    readsIf(names(reading).has(optionsOf(args).words[0] ?? ''));

/** An operand past the first `count` is something that it sets or writes. */
const upTo =
  (count: number, valued = '', changing = ''): Rule =>
  ({ args }) => {
    const { has, words } = optionsOf(args, valued);
    return readsIf(words.length <= count && !has(changing));
  };

const curlBodies = '-d --data --data-raw --data-binary --data-urlencode --json -F --form -T --upload-file';
const curlFiles = '-o --output -D --dump-header -c --cookie-jar --trace --trace-ascii --stderr';

/** What an application makes again by itself, and the settings behind Caddy's admin port. */
const holdsNoData = /[^/]\/(?:caches?|sessions?|logout|locks?|_search\/scroll)(?:[/?]|$)|:2019\//;

/** In a search engine or a document store, the same words name an index. */
const storeAddress = /:(?:9200|7700|8108|6333|5984)\/(?!_search\/)/;
const isDisposable = (url: string) => holdsNoData.test(url) && !storeAddress.test(url);

const curl: Rule = ({ args, place }) => {
  const valued = `${curlBodies} ${curlFiles} -X --request -H -u -w -A -e -m -b -x -K -r -E --header --write-out`;
  const { has, values, words } = optionsOf(args, valued);
  const method = values('-X --request').at(-1)?.text.toUpperCase() ?? 'GET';
  const bodies = values(curlBodies);
  const deletes =
    (method === 'DELETE' && !(words.length > 0 && words.every(isDisposable))) ||
    words.some((url) => url.includes('_delete_by_query')) ||
    bodies.some((body) => sqlEffect(body) === 'deletes-rows');
  const sends = !/^(?:GET|HEAD|OPTIONS)$/.test(method) || (bodies.length > 0 && !has('-G --get'));
  return [
    deletes ? 'deletes-rows' : readsIf(!sends && !has('-O --remote-name --remote-name-all -K --config -Q --quote')),
    ...values(curlFiles).map(({ text }): Effect => (text === '-' ? 'reads' : writeTo(place, text))),
  ];
};

const awk: Rule = (call) => {
  const { has, operands } = optionsOf(call.args, '-F -v -f -i -e');
  const { text, known } = operands[0] ?? { text: '', known: false };
  for (const [, command = ''] of text.matchAll(/system ?\( ?"([^"]*)/g))
    call.script({ text: `${command} $_`, known: false });
  const afterPrint = text.includes('print') ? text.slice(text.indexOf('print')) : '';
  const writes = /system|@/.test(text) || text.replaceAll('||', '').includes('|') || afterPrint.includes('>');
  return readsIf(known && !writes && !has('-f -i -e --file --include --source'));
};

const always = `
  : true false test [ echo sleep wait exit return break continue shift set shopt unset read mapfile readarray getopts
  cd pushd popd pwd umask ulimit type which whereis expr seq yes basename dirname realpath readlink printenv
  ls dir stat du df cat tac nl head tail more wc cut paste join tr rev fold fmt column expand comm diff cmp strings
  grep egrep fgrep zgrep zcat bzcat xzcat zstdcat jq od hexdump base64 numfmt bc
  cksum md5sum sha1sum sha256sum sha512sum b2sum
  id whoami groups who w last lastlog getent uname arch nproc uptime locale lsb_release getconf tty
  ps pgrep pidof pstree top free vmstat iostat mpstat lsof lscpu lsblk lsmod lspci lsattr getfacl findmnt mountpoint namei
  netstat ping ping6 traceroute tracepath dig host nslookup whois
  dpkg-query apt-cache systemd-detect-virt pg_isready pg_lsclusters pg_controldata mysqlshow`;

export const readers: Programs = {
  [always]: () => 'reads',
  'export local declare typeset readonly': ({ args }) => [
    readsIf(!optionsOf(args).has('-n')),
    ...args.map(({ text, known }) => (known ? settingOf(text.split('=', 1)[0] ?? '') : 'changes')),
  ],
  printf: ({ args }) => readsIf(!args[0]?.text.startsWith('-v')),
  'awk gawk mawk': awk,
  sort: ({ args, place }) => {
    const { has, values } = optionsOf(args, '-o -k -t -S -T --output');
    return [readsIf(!has('--compress-program')), ...values('-o --output').map(({ text }) => writeTo(place, text))];
  },
  uniq: upTo(1, '-f -s -w'),
  xxd: upTo(1, '-l -s -c -g'),
  'tree less': unless('-o -O'),
  file: unless('-C --compile'),
  rg: unless('--pre'),
  yq: unless('-i --inplace --in-place -s --split-exp'),
  ss: unless('-K --kill -D --diag'),
  dmesg: unless('-c -C -n -D -E --clear --read-clear'),
  date: ({ args }) => {
    const { has, words } = optionsOf(args, '-d -r -f -I --date');
    return readsIf(!has('-s --set') && words.every((word) => word.startsWith('+')));
  },
  hostname: upTo(0, '', '-F -b --file'),
  mount: upTo(0, '-t', '-a --all'),
  ifconfig: upTo(1),
  swapon: onlyWith('-s --show --summary'),
  sysctl: ({ args }) => readsIf(!args.some(({ text }) => /=|^-\w*[wpf]|^--(?:system|load)/.test(text))),
  ip: ({ args }) => {
    const { has, words } = optionsOf(args);
    return readsIf(
      !args.some(({ text }) => /^-+(?:b|batch|force)$/.test(text)) &&
        !has('--batch') &&
        /^(?:show|list|ls|get|)$/.test(words[1] ?? ''),
    );
  },
  'iptables ip6tables': ({ args }) => {
    const { has } = optionsOf(args, '-t');
    return readsIf(has('-L -S --list --list-rules') && !has('-Z --zero'));
  },
  nft: subcommands('list'),
  nc: onlyWith('-z'),
  nginx: onlyWith('-t -T -v -V'),
  sshd: onlyWith('-t -T'),
  dpkg: onlyWith('-l -L -s -S --list --status --print-architecture --get-selections'),
  apt: subcommands('list show policy search'),
  'apt-get dnf yum apk': subcommands('list info search'),
  caddy: subcommands('version adapt list-modules'),
  'timedatectl hostnamectl resolvectl': ({ args }) =>
    readsIf(/^(?:status|show|query|)$/.test(optionsOf(args).words[0] ?? '')),
  openssl: ({ args }) =>
    readsIf(
      /^(?:s_client|x509|version|verify|dgst|rand)$/.test(args[0]?.text ?? '') &&
        !args.some(({ text }) => /^-(?:\w*out|keylogfile|CAcreateserial)$/.test(text) && text !== '-noout'),
    ),
  curl,
  wget: ({ args, place }) => {
    const { has, values } = optionsOf(args, '-O -o -a -T -t -U -P --output-document --header --method');
    const files = values('-O --output-document');
    const sends = has('--post-data --post-file --method -o -a -e --output-file --save-cookies');
    return [
      readsIf(!sends && (files.length > 0 || has('--spider'))),
      ...files.map(({ text }): Effect => (text === '-' ? 'reads' : writeTo(place, text))),
    ];
  },
};
