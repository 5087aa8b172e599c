# Runs in the database's container. database.sh describes its arguments, input and exit codes.
IFS= read -r PGPASSWORD && IFS= read -r literal || exit 1
data=${PGDATA:-/var/lib/postgresql/data}
[ -e "$data/PG_VERSION" ] || exit 3
# Over the network, as the application comes: the official image trusts whoever comes from inside the container.
PGHOST=$2 PGPORT=$(sed -n 4p "$data/postmaster.pid") PGUSER=$1 PGCONNECT_TIMEOUT=5
export PGHOST PGPORT PGUSER PGPASSWORD PGCONNECT_TIMEOUT
pg_isready -q || exit 1
psql -X -w -d postgres -c '' >/dev/null 2>&1 || exit 2
[ "$0" = set ] || exit 0

# The first settings keep the statement out of the database's log, and only a superuser may make them.
psql -X -w -q -d postgres -v VERBOSITY=terse <<SQL || exit 1
SET log_statement = none; SET log_min_error_statement = panic; SET log_min_duration_statement = -1;
SET pg_stat_statements.track_utility = off;
SET standard_conforming_strings = on;
\\set ON_ERROR_STOP on
ALTER ROLE SESSION_USER PASSWORD '$literal';
SQL
