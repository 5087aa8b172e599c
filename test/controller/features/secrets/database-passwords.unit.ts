import { expect, test } from 'vitest';
import {
  breaksUrl,
  namesFor,
  passwordInUrl,
  withPassword,
} from '../../../../controller/features/secrets/database-passwords.ts';
import { accountsOf, engineOf } from '../../../../controller/runtime/compose/secrets/database-accounts.ts';

test.each([
  ['DB_PASSWORD', 'postgres', 'n/w'],
  ['PGPASSWORD', 'postgres', 'n/w'],
  ['DATABASE_URL', 'postgres://postgres:postgres@postgres/postgres', 'postgres://postgres:n%2Fw@postgres/postgres'],
  ['DSN', 'mysql+pymysql://shop:postgres@db/shop', 'mysql+pymysql://shop:n%2Fw@db/shop'],
  ['BROKER', 'redis://:postgres@cache:6379/0', 'redis://:n%2Fw@cache:6379/0'],
  ['URL', 'jdbc:postgresql://db/a?password=postgres&ssl=1', 'jdbc:postgresql://db/a?password=n%2Fw&ssl=1'],
  ['Default', 'Host=db;Password=postgres;User=postgres', 'Host=db;Password=n/w;User=postgres'],
])('a new password reaches %s=%s', (name, value, wanted) =>
  expect(withPassword(name, value, 'postgres', 'n/w')).toBe(wanted),
);

test.each([
  ['POSTGRES_USER', 'postgres'],
  ['SMTP_PASSWORD', 'postgres'],
  ['MAIL_URL', 'smtp://me:postgres@mail'],
  ['OTHER_URL', 'postgres://postgres:postgres2@elsewhere'],
])('a new password leaves %s=%s', (name, value) => expect(withPassword(name, value, 'postgres', 'new')).toBe(value));

test('an address is broken only by a password that was put in unescaped', () => {
  expect(breaksUrl('postgres://a:n/w@db', 'n/w')).toBe(true);
  expect([breaksUrl('postgres://a:n%2Fw@db', 'n/w'), breaksUrl('postgres://a:n-w@db', 'n-w')]).toEqual([false, false]);
});

test('only an address of the same database and user has an account’s password', () => {
  const found = ['shop:a%2Fb%@db:5432', 'other:x@db', 'shop:x@elsewhere', 'shop@db'].map((part) =>
    passwordInUrl(`postgres://${part}/shop`, { service: 'db', user: 'shop' }),
  );
  expect(found).toEqual(['a/b%', undefined, undefined, undefined]);
});

test('of the secrets with a password’s value, those named like one count, or else any but a setting', () => {
  const names = (...all) => namesFor({ password: 'x' }, { values: new Map(all.map((name) => [name, 'x'])) });
  expect(names('POSTGRES_USER', 'SMTP_PASSWORD', 'DB_PASS', 'POSTGRES_PASSWORD')).toEqual([
    'DB_PASS',
    'POSTGRES_PASSWORD',
  ]);
  expect(names('POSTGRES_DB', 'SHOP_KEY')).toEqual(['SHOP_KEY']);
});

test.each([
  ['postgres', { POSTGRES_USER: 'shop', POSTGRES_PASSWORD_FILE: '/run/secrets/db-pw' }, [], ['shop:filed']],
  ['mysql', { MYSQL_USER: 'shop', MYSQL_PASSWORD: 'a', MYSQL_ROOT_PASSWORD: 'b' }, [], ['shop:a', 'root:b']],
  ['redis', {}, ['redis-server', '--requirepass', 'a b'], ['default:a b']],
  ['redis', {}, ['sh', '-c', 'redis-server --requirepass abc --save 60 1'], ['default:abc']],
  ['redis', { PW: 'abc' }, ['sh', '-c', 'redis-server --requirepass "$PW"'], ['default:abc']],
  ['redis', { REDIS_PASSWORD: 'abc' }, [], ['default:abc']],
])('the accounts of %s are found in %j %j', (engine, environment, args, wanted) => {
  const accounts = accountsOf(engine, { service: 'db', environment, args }, new Map([['DB_PW', 'filed']]));
  expect(accounts.map(({ user, password }) => `${user}:${password}`)).toEqual(wanted);
});

test('an image built on PostgreSQL’s is a database only if it runs the server', () => {
  const engine = (args) => engineOf('acme/own:1', { environment: { PG_MAJOR: '17' }, args });
  expect([engine(['postgres']), engine(['/backup.sh'])]).toEqual(['postgres', undefined]);
});
