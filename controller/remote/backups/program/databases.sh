# Dumping and loading PostgreSQL, MySQL and Redis.

# client COMMAND: runs it in the container $id. Docker takes a password from the environment, where ps does not show it.
client() {
  case $engine in
    postgres) docker exec -i "$id" sh -c "$(cat ./clients/postgres.sh)" "$@" ;;
    mysql) docker exec -i "$id" sh -c "$(cat ./clients/mysql.sh)" "$@" ;;
    redis) REDISCLI_AUTH=$(inspected "$(container_of "$service")" '.Args | .[(index("--requirepass") // length) + 1] // empty') \
      docker exec -i -e REDISCLI_AUTH "$id" sh -c "$(cat ./clients/redis.sh)" "$@" ;;
  esac
}

await_database() {
  deadline=$(($(date +%s) + $1))
  until client ready </dev/null >/dev/null 2>&1; do
    [ "$(docker inspect -f '{{.State.Running}}' "$id")" = true ] && [ "$(date +%s)" -lt "$deadline" ] || return 1
    sleep 0.2
  done
}

# dump_database FOLDER
dump_database() {
  # After a reboot, a missed backup begins while the database is still starting.
  await_database 60
  [ "$engine" = redis ] && dump=$1/dump.rdb || dump=$1/dump.sql
  if ! { mkdir -p "$1" && client dump </dev/null >"$dump"; } 2>$errors; then
    ! grep -qiE 'authentication failed|no password supplied|access denied for user|WRONGPASS|NOAUTH|AUTH failed' $errors ||
      fail "The database $service refused its password, as its environment has it, so it could not be dumped."
    fail "The database $service could not be dumped."
  fi
  [ -s "$dump" ] || fail "The dump of $service is empty."
  if [ "$engine" = redis ]; then
    [ "$(head -c 5 "$dump")" = REDIS ] || [ "$(head -c 6 "$dump")" = VALKEY ] || fail "The dump of $service is not an RDB file."
    { client setting dbfilename >"$1/name" && client keys >"$1/keys"; } </dev/null 2>$errors || fail "The database $service could not be dumped."
    return 0
  fi
  tail -c 400 "$dump" | grep -qE '^-- (PostgreSQL database cluster dump complete|Dump completed)' || fail "The dump of $service is cut short."
  count_rows <"$dump" >"$1/rows" 2>$errors || fail "The rows in the dump of $service could not be counted."
  [ -s "$1/rows" ] || refuse "The dump of $service is empty: it holds no table. If that is as it should be, leave the database out of the plan."
  [ "$engine" != postgres ] || password_sum >"$1/password.sum" 2>$errors || fail "The database $service could not be dumped."
  echo "$service has $(total <"$1/rows")."
}

password_sum() { password=$(client password </dev/null) && printf %s "$stack $password" | sha256sum; }
# Prints the number of rows that a dump has for each table.
count_rows() {
  awk 'function begin(name) { if (table) print rows, table; table = name; rows = 0 }
    copying { if ($0 == "\\.") copying = 0; else rows++; next }
    /^COPY .* FROM stdin;$/ { begin($2); copying = 1; next }
    /^-- Dumping data for table / { begin($6); next }
    /^INSERT INTO / { rows++ }
    END { begin("") }'
}

total() { awk '{ rows += $1 } END { printf "%.0f %s in %d %s", rows, rows == 1 ? "row" : "rows", NR, NR == 1 ? "table" : "tables" }'; }
found() { echo "$1." && printf ' %s.' "$1" >>"$work/notes"; }
# Starts a scratch twin of the database on its empty folder in work/new, loads its dump, and checks what it then holds.
load_database() {
  dumps=$work/new/databases/$(from_contents --arg place "$place" '.databases[] | select(.place == $place) | .service')
  data=$work/new/files/$place
  case $engine in
    # The dump has all that the scripts of a first start made.
    postgres) create_twin "$service" -e POSTGRES_DB=postgres -e POSTGRES_DB_FILE= --tmpfs /docker-entrypoint-initdb.d ;;
    mysql) create_twin "$service" ;;
    # With appendonly on, Redis ignores its RDB file and would start empty. An RDB file is a valid start of that log.
    redis) name=$(grep -x '[A-Za-z0-9_][A-Za-z0-9_.-]*' "$dumps/name" || echo dump.rdb)
      for each in "$name" appendonly.aof; do
        { cp "$dumps/dump.rdb" "$data/$each" && chown "$(stat -c %u:%g "$data")" "$data/$each"; } 2>$errors || fail "The dump of $service could not be put in place."
      done
      create_twin "$service" ;;
  esac
  id=$twin
  docker start "$id" >/dev/null 2>$errors && await_database 600 || twin_failed "The database $service did not start on the restored data."
  if [ "$engine" = redis ]; then
    [ "$(client setting appendonly </dev/null)" != no ] || rm -f "$data/appendonly.aof"
    client keys </dev/null >/dev/shm/keys 2>$errors || fail "The keys of $service could not be counted."
    # Keys that expire may all have gone since.
    awk -F '[=,]' '/^db/ && $2 > $4 { lasting = 1 } END { exit !lasting }' "$dumps/keys" && ! grep -q '^db' /dev/shm/keys &&
      refuse "The database $service is empty after its dump was loaded."
    found "$service has $(awk -F '[=,]' '/^db/ { keys += $2 } END { print keys + 0 }' /dev/shm/keys) keys"
    return 0
  fi
  # The dump has the password of its day, and the application could not sign in with one that has been changed since.
  changed=''
  [ ! -e "$dumps/password.sum" ] || [ "$(password_sum)" = "$(cat "$dumps/password.sum")" ] || changed=yes
  client load ${changed:+yes} <"$dumps/dump.sql" >/dev/null 2>$errors && rm "$dumps/dump.sql" || fail "The dump of $service could not be loaded."
  # The counts are compared, so a dump that fails in this pipe does not pass.
  client dump </dev/null 2>$errors | count_rows | sort >/dev/shm/rows
  sort "$dumps/rows" | diff - /dev/shm/rows >/dev/shm/differences ||
    { grep '^[-+<>] *[0-9]' /dev/shm/differences >>$errors; fail "The database $service does not have the rows that its dump has."; }
  found "$service has $(total </dev/shm/rows)"
}
