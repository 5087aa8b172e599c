. ./secret.sh

user=$(secret POSTGRES_USER)
PGUSER=${user:-postgres} PGPASSWORD=$(secret POSTGRES_PASSWORD)
export PGUSER PGPASSWORD
ask() { psql -X -w -q -At -v ON_ERROR_STOP=1 "$@"; }
# in_each_database SQL: psql runs what the query gives.
in_each_database() {
  ask -d postgres -c "SELECT datname FROM pg_database WHERE datallowconn" | while IFS= read -r name; do
    printf '%s \\gexec\n' "$1" | PGDATABASE=$name ask || exit $?
  done
}
timescaledb="FROM pg_extension WHERE extname = 'timescaledb'"

# load KEEP_PASSWORD TIMESCALEDB_VERSION. The image has made the one role already.
load() {
  role="ROLE \"\{0,1\}$PGUSER\"\{0,1\}"
  [ -z "$1" ] || keep="/^ALTER $role WITH /s/ PASSWORD '[^']*'//;"
  # A dump clears the search path, on which the functions of an index or a constraint may rely. This line of it comes
  # after the schemas and before the tables.
  path="SELECT pg_catalog.set_config('search_path', pg_catalog.concat_ws(', ', (SELECT NULLIF(NULLIF(reset_val, ''), '\"\"') FROM pg_catalog.pg_settings WHERE name = 'search_path'), pg_catalog.string_agg(pg_catalog.quote_ident(nspname), ', ')), false) FROM pg_catalog.pg_namespace WHERE nspname !~ '^pg_|^information_schema';"
  sed -e '/^COPY .* FROM stdin;$/,/^\\\.$/b' -e "1,/^-- Databases/{/^CREATE $role;\$/d;$keep}" \
    -e "s/^SET default_tablespace = '';\$/& $path/" \
    -e "s/^\(CREATE EXTENSION IF NOT EXISTS timescaledb WITH SCHEMA \(.*\)\);\$/\1${2:+ VERSION '$2'}; SELECT \2.timescaledb_pre_restore();/" |
    # A dump marks a database read-only before it fills it.
    PGOPTIONS="${PGOPTIONS-} -c default_transaction_read_only=off" ask -d postgres
}

case $0 in
  ready) pg_isready -q -h 127.0.0.1 ;;
  dump) pg_dumpall -w ;;
  password) printf %s "$PGPASSWORD" ;;
  libraries) ask -d postgres -c 'SHOW shared_preload_libraries' | tr -d '" \n' ;;
  preload) ask -d postgres -c "ALTER SYSTEM SET shared_preload_libraries = '$(printf %s "$1" | sed "s/'/''/g; s/,/', '/g")'" ;;
  # Its dump loads only into the version that it came from, which a newer image keeps but does not choose.
  timescaledb) case $(ask -d postgres -c 'SHOW shared_preload_libraries') in
      *timescaledb*) in_each_database "SELECT format('SELECT %L', extversion) $timescaledb AND current_database() NOT IN ('postgres', 'template1')" | head -n 1 ;;
    esac ;;
  load) load "$@" ;;
  loaded) in_each_database "SELECT format('SELECT %s.timescaledb_post_restore()', extnamespace::regnamespace) $timescaledb" ;;
esac
