import { expect, test } from 'vitest';
import { readAsCompose } from '../../../../controller/features/variables/compose-reading.ts';
import { proposeKind } from '../../../../controller/features/variables/propose.ts';

const kindsOf = (lines) =>
  lines
    .trim()
    .split(/\s*\n\s*/)
    .map((line) => ({ line, ...proposeKind(...line.split(/=(.*)/s)) }));

test('ordinary settings are proposed as variables', () => {
  const proposed = kindsOf(`
    DOMAIN=shop.example.com
    PGHOST=127.0.0.1
    PGUSER=shop
    NODE_ENV=production
    APP_NAME=My Little Shop
    TZ=America/Argentina/Buenos_Aires
    REDIS_URL=redis://cache:6379/0
    UPLOAD_LOCATION=./library
    WORKERS=4
    MAX_UPLOAD=512M
    MAIL_FROM=shop@example.com
    OIDC_ISSUER=https://id.example.com/realms/main
    AUTH_ENABLED=true
    PASSWORD_MIN_LENGTH=12
    ACCESS_TOKEN_TTL=3600
    POSTGRES_PASSWORD_FILE=/run/secrets/db
    KEYCLOAK_HOSTNAME=id.example.com
    logLevel=debug
    EXTRA_FLAGS=`);
  expect(proposed.filter(({ kind }) => kind !== 'variable')).toEqual([]);
});

test('credentials, and whatever is in doubt, are proposed as secrets', () => {
  const proposed = kindsOf(`
    PGPASSWORD=postgres
    DB_PASS=1234
    MYSQL_PWD=shop.example.com
    dbPassword=changeme
    ADMIN_PIN=4711
    SECRET_KEY_BASE=
    APP_KEY=base64:abc
    MASTERKEY=/abc/def
    DATABASE_URL=postgres://shop:changeme@db/shop
    DATABASE=shop:changeme@tcp(db)/shop
    BROKER_URL=redis://changeme@cache
    FEED_URL=https://example.com/feed?k=abc
    SLACK_WEBHOOK_URL=https://hooks.example.com/services/abc
    PING_URL=https://ping.example.com/5f0c8a3e-1b2d-4c6e-8f90-a1b2c3d4e5f6
    NOTIFY_URL=https://push.example.com/x7Kq2mZ9pLw4
    DB_CONNECTION=Server=db;Password=changeme
    ADMIN=hunter2
    ACCOUNT=123456789`);
  expect(proposed.filter(({ kind }) => kind !== 'secret')).toEqual([]);
});

const readings = (text, stored = {}) => readAsCompose(text, (name) => stored[name]).map(({ compose }) => compose);

test('only a value that Compose would read differently is pointed out', () => {
  expect(readings(`A='$B $$'\nB="\\$A"\nC=5$\nD=$2a$12$./x`)).toEqual([null, null, null, null]);
  expect(readings('A=$$x\nB="$A $STORED $LATER"\nLATER=1', { STORED: 'kept' })).toEqual([
    { value: '$x', unset: [] },
    { value: '$x kept ', unset: ['LATER'] },
    null,
  ]);
});

test('a value that Compose refuses, or that grows past the limit, has a problem that does not quote it', () => {
  const [unclosed, required, drawing] = readings(`A=hunter2\${\nB=\${HUNTER2:?}\nC=$A`);
  for (const reading of [unclosed, required, drawing]) expect(reading.problem).not.toMatch(/hunter2/i);
  const doubling = Array.from({ length: 60 }, (_, n) => `A${n + 1}=$A${n}$A${n}`).join('\n');
  expect(readings(`A0=x\n${doubling}`)[17].problem).toContain('more than 65,536');
});
