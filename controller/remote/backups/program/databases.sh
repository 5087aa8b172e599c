# Dumping PostgreSQL, MySQL, MongoDB and Redis.

# client COMMAND: runs it in the container $id. Docker takes a variable from the environment, where ps does not show it.
client() {
  case $engine in
    postgres) docker exec -i "$id" sh -c "$(cat ./clients/postgres.sh)" "$@" ;;
    mysql) docker exec -i "$id" sh -c "$(cat ./clients/mysql.sh)" "$@" ;;
    mongodb) docker exec -i "$id" sh -c "$(cat ./clients/mongodb.sh)" "$@" ;;
    redis) SERVER_ARGUMENTS=$(inspected "$(container_of "$service")" '.Args[]') \
      docker exec -i -e SERVER_ARGUMENTS "$id" sh -c "$(cat ./clients/redis.sh)" "$@" ;;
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
  case $engine in redis) dump=$1/dump.rdb ;; mongodb) dump=$1/dump.archive ;; *) dump=$1/dump.sql ;; esac
  if ! { mkdir -p "$1" && client dump </dev/null >"$dump"; } 2>$errors; then
    ! grep -qiE 'authentication failed|no password supplied|access denied for user|WRONGPASS|NOAUTH|AUTH failed|Unauthorized' $errors ||
      fail "The database $service refused its password, as its environment has it, so it could not be dumped."
    fail "The database $service could not be dumped."
  fi
  [ -s "$dump" ] || fail "The dump of $service is empty."
  case $engine in
    redis) describe_redis "$1"; return 0 ;;
    mongodb) count_documents <$errors >"$1/rows" && rm $errors ;;
    *) tail -c 400 "$dump" | grep -qE '^-- (PostgreSQL database cluster dump complete|Dump completed)' || fail "The dump of $service is cut short."
      count_rows <"$dump" >"$1/rows" 2>$errors ;;
  esac || fail "The rows in the dump of $service could not be counted."
  # MongoDB has no collection until something is written.
  [ -s "$1/rows" ] || [ "$engine" = mongodb ] ||
    refuse "The dump of $service is empty: it holds no table. If that is as it should be, leave the database out of the plan."
  {
    count rows "$service" <"$1/rows" && { [ "$engine" = mysql ] || password_sum >"$1/password.sum"; } &&
      { [ "$engine" != postgres ] || { client libraries >"$1/libraries" && client timescaledb >"$1/timescaledb"; } </dev/null; }
  } 2>$errors || fail "The database $service could not be dumped."
  if [ "$engine" = mongodb ]; then echo "$service has $(total document collection <"$1/rows")."; else echo "$service has $(total <"$1/rows")."; fi
}

describe_redis() {
  [ "$(head -c 5 "$dump")" = REDIS ] || [ "$(head -c 6 "$dump")" = VALKEY ] || fail "The dump of $service is not an RDB file."
  { client setting dbfilename >"$1/name" && client keys >"$1/keys" && lasting_keys <"$1/keys" | count keys "$service"; } </dev/null 2>$errors ||
    fail "The database $service could not be dumped."
}

password_sum() { password=$(client password </dev/null) && printf %s "$stack $password" | sha256sum; }
lasting_keys() { awk -F '[=,]' '/^db/ { keys += $2 - $4 } END { print keys + 0 }'; }
count_rows() { awk "$(cat ./count-rows.awk)"; }
# Prints the same from the log of mongodump or mongorestore. Users and other records of MongoDB's own are not counted.
count_documents() {
  tr -d '`' | sed -nE 's/\.system\.buckets\././; s/.*(done dumping|finished restoring) ([^.]+)\.(.+) \(([0-9]+) documents?(, 0 failures)?\)$/\4\t\2\t\3/p' |
    awk -F '\t' '$2 != "admin" && $2 != "config"'
}

# total [ROW TABLE]: takes the words for them.
total() {
  awk -v row="${1:-row}" -v table="${2:-table}" '{ rows += $1 }
    END { printf "%.0f %s%s in %d %s%s", rows, row, rows == 1 ? "" : "s", NR, table, NR == 1 ? "" : "s" }'
}
