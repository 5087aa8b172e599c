# A backup that works is not yet a backup of the data: the data may have gone. So each counts what it holds, and is
# compared with the last full one. One that has lost something is tagged "lost=WHAT" and "full=ID", and so are all after
# it, until the data is back or the owner accepts the loss.
. ../../lib/unkept.sh

# count KIND OWNER: adds the lines of its input, each a count and the names that it is of, to the inventory.
count() { awk -v kind="$1" -v owner="$2" '{ print kind "\t" owner "\t" $0 }' >>"$work/counts"; }

# find_baseline [accept]: puts the id and the inventory of the backup to compare with in work/. After a restore, that is
# the last full one as of the data that was restored.
find_baseline() {
  baseline=$(snapshots '. as $all | usable | . as $usable | last as $newest
    | (runs | map(select(.kind == "restore" and .ok and .at < now + 600)) | last) as $restore
    | if $newest and $restore and $restore.at > ($newest | seconds) and $accept == ""
      then first($all | restorable[] | select(.id[:8] == $restore.copy).time) as $time | map(select(.time <= $time)) | last
      else $newest end
    | (if $accept == "" then tag("full") else null end) as $full | first($usable[] | select(.id[:8] == $full)) // .
    | select(.) | "\(.id[:8]) \(tag("counted") // .summary.total_bytes_processed // 0)"' --arg accept "$1" 2>$errors) ||
    fail 'The backup to compare this one with could not be found.'
  put "$work/full" "${baseline% *}"
  case $baseline in
    '') echo '[]' ;;
    *' yes') in_repository dump "${baseline% *}" /inventory.json ;;
    # A program of format 1 counted nothing, so only the size is known.
    *) jq -n --argjson count "${baseline#* }" '[{kind: "bytes", in: "the backup", database: "", mounts: [], $count}]' ;;
  esac >"$work/baseline" || {
    # The damage to one backup must not stop the next from being stored.
    echo '[]' >"$work/baseline"
    echo "an unknown amount: the backup ${baseline% *} could not be read to compare it with" >"$work/lost"
  }
}

# In a helper. It also notes the stores with files of a database that nothing dumps.
count_files() {
  layout '.databases[] | select(.dumped).place' >/dev/shm/places
  find files -type f -exec stat -c '%s %n' {} + 2>/dev/null | awk -v live="$work/live" "$(cat ./count-files.awk)" /dev/shm/places - >>"$work/counts"
}

# In a helper. Leaves what has been lost in work/lost.
compare_with_baseline() {
  dumped=$(du -sk databases dumps 2>/dev/null | awk '{ size += $1 } END { printf "%.0f", size * 1024 }')
  {
    jq -Rnc --slurpfile layout "$work/layout" "$(cat ./inventory.jq)" "$work/counts" >inventory.json &&
      jq -r --argjson dumped "$dumped" --slurpfile before "$work/baseline" --argjson excluded "$excluded" "$(cat ./losses.jq)" inventory.json >>"$work/lost"
  } 2>$errors || fail 'The backup could not be compared with the one before.'
}

# Prints SERVICE:/PATH for data that a service has written into its own container, which no backup can reach.
find_missing_data() {
  for service in $(layout '.services[] | select(.role != "job").name'); do
    unkept_data "$(container_of "$service")" >/dev/shm/unkept 2>$errors || note "Docker could not say what $service keeps outside its mounts"
    cut -f 2 /dev/shm/unkept | sed "s/^/$service:/"
  done >/dev/shm/missing
  jq -Rr --argjson excluded "$excluded" --slurpfile layout "$work/layout" \
    'select(. as $path | any($excluded[], $layout[0].services[].mounts[].mount; . as $outer | $path + "/" | startswith($outer + "/")) | not)' /dev/shm/missing
}
