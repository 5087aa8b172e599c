# In a PostgreSQL container, with its own programs and the variables that the official image reads. $0 says what to do.
. ../backups/program/clients/secret.sh

user=$(secret POSTGRES_USER)
PGUSER=${user:-postgres} PGPASSWORD=$(secret POSTGRES_PASSWORD) PGPORT=$(sed -n 4p "$PGDATA/postmaster.pid" 2>/dev/null)
export PGUSER PGPASSWORD PGPORT PGDATABASE=postgres PGOPTIONS='-c statement_timeout=0 -c client_min_messages=warning -c default_transaction_read_only=off'
sql() { psql -X -w -q -A -t -v ON_ERROR_STOP=1 "$@"; }

# in_each_database SQL
in_each_database() {
  names=$(sql -c 'SELECT datname FROM pg_database WHERE datallowconn') || return 1
  printf '%s\n' "$names" | while IFS= read -r name; do printf '%s\n' "$1" | PGDATABASE=$name sql || exit 1; done
}

case $0 in
  # While the image sets a new database up, it listens on a socket alone.
  ready) [ -n "$PGPORT" ] && pg_isready -q -h 127.0.0.1 ;;
  setting) eval "printf %s \"\$$1\"" ;;
  megabytes) sql -c 'SELECT ceil(sum(pg_database_size(oid)) / 1048576) FROM pg_database' ;;
  end-sessions) sql -c 'SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE client_port IS NOT NULL AND pid <> pg_backend_pid()' >/dev/null ;;
  # What the image and its first-start scripts made would collide with the dump.
  clear) sql -d template1 <<'SQL' ;;
SELECT format('ALTER DATABASE %I IS_TEMPLATE false', datname), format('DROP DATABASE %I', datname)
FROM pg_database WHERE datname NOT IN ('template0', 'template1') \gexec
CREATE DATABASE postgres;
SQL
  # The role that loads the dump is there already.
  load) role="\"\{0,1\}$PGUSER\"\{0,1\};\$"
    LC_ALL=C sed -e "1,/^-- Databases/{/^DROP ROLE IF EXISTS $role/d;/^CREATE ROLE $role/d;}" | sql >/dev/null ;;
  analyze) in_each_database 'ANALYZE;' ;;
  rows) sql -c "SELECT 'database', datname FROM pg_database" && in_each_database "$(cat ./rows.sql)" ;;
  read) cat "$PGDATA/$1" ;;
  write) cat >"$PGDATA/$1" ;;
esac
