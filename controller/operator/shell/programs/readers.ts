/** Programs that change nothing, always or when called in a certain way. */

import { assignmentEffect } from '../assignments.ts';
import { type Programs, type Rule, readsIf, wordSet } from '../invocation.ts';
import { optionsOf } from '../options.ts';
import { writeTo } from '../paths.ts';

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
    readsIf(wordSet(reading).has(optionsOf(args).words[0] ?? ''));

/** An operand past the first `count` is something that it sets or writes. */
const upTo =
  (count: number, valued = '', changing = ''): Rule =>
  ({ args }) => {
    const { has, words } = optionsOf(args, valued);
    return readsIf(words.length <= count && !has(changing));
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
    ...args.map(({ text, known }) => (known ? assignmentEffect(text) : 'changes')),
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
};
