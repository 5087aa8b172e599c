# Unless the plan names a service to stop, a backup stops and pauses nothing.

# backup [accept]: with that word, what the newest backup has lost no longer counts as lost.
backup() {
  step 'Open the destination'
  open_repository
  is_claimed || refuse 'Another server has taken these backups over, so this one takes no more backups.'
  send_replaced_data || note "The data in $state/unsent, which a restore replaced, could not be uploaded"
  step 'Find the data'
  lock_data
  read_layout
  refuse_nested_mounts
  save_volumes "$work" 2>$errors || fail 'The volumes could not be noted.'
  find_baseline "$1"
  describe_backup "$work/copy" '.databases | map(select(.dumped))'
  keep_repository_files
  : >"$work/counts"
  for each in $(layout '.databases[] | select(.dumped).service'); do
    step 'Dump a database'
    pick_database "$each"
    dump_database "$work/copy/databases/$service"
  done
  each_unmounted '(.still | not)' copy_owner "$work/copy/files"
  run_dump_commands
  find_missing_data >"$work/missing"
  copy_still_stores
  step 'Store the backup'
  helper store_backup
  release_data
  copy=$(cat "$work/made")
  step 'Read it back'
  confirm "$work/copy"
  { save_list && save_contents; } 2>$errors || fail "The backup $copy is stored, but could not be noted on the server."
  step 'Remove old backups'
  prune
  due_in $((every - ($(date +%s) - offset) % every))
  [ ! -s "$work/lost" ] || note "It lacks what the backup $(cat "$work/full") has: $(cat "$work/lost"). That one is kept until you send /backup accept"
  [ ! -s "$work/missing" ] || note "It lacks data that is in no volume: $(awk '{ printf "%s%s", comma, $0; comma = ", " }' "$work/missing")"
  for each in $locked; do note "$each refused every password that Hallvi found, so its files were copied while it ran. Give it the variable REDIS_PASSWORD to have it dumped"; done
  outcome="Stored the backup $copy.$(cat "$work/notes" 2>/dev/null)"
}

# The folder of a dumped database is left out, so what another service keeps there would be in no backup.
refuse_nested_mounts() {
  nested=$(layout 'first(.databases[] as $database | select($database.dumped) | .services[] | select(.name != $database.service) | .mounts[]
    | select(.writable and .kind == "data" and (.place + "/" | startswith($database.place + "/")))
    | "\(.mount) is in the folder of the database \($database.service)")')
  [ -z "$nested" ] ||
    refuse "The mount $nested, which is dumped and not copied as files. Give it a volume of its own, or leave it out of the plan."
}

# describe_backup FOLDER DUMPS
describe_backup() {
  { mkdir -p "$1" && layout --arg start "$start" "{format: $backup_format, release, \$start, stores: (.stores | map({name, mounts})),
      databases: ($2 | map({service, engine, place}))}" >"$1/contents.json"; } 2>$errors ||
    fail 'The list of contents could not be written.'
}

save_contents() {
  layout -c --arg undumpable "$undumpable_images" --argjson dumps "$dumps" --arg locked "$locked" --rawfile sqlite "$work/sqlite" \
    --rawfile live "$work/live" --rawfile missing "$work/missing" "$(cat ./contents.jq)" >"$state/contents.new" &&
    mv "$state/contents.new" "$state/contents" && cp "$work/sqlite" "$state/sqlite" && mv "$work/volumes" "$state/volumes"
}

# save_volumes FOLDER: notes each volume, so that an inspection can tell when it has been deleted. Before Engine 23, the time at which
# one was made moves with its files.
save_volumes() {
  engine_version=$(docker version -f '{{.Server.Version}}') || return $?
  layout '.services[] | .name as $name | .mounts[] | select(.type == "volume" and .writable and .kind == "data") | "\($name) \(.source)"' |
    while read -r owner volume; do
      echo "$owner $volume $([ "${engine_version%%.*}" -lt 23 ] || docker volume inspect -f '{{.CreatedAt}}' "$volume")"
    done >"$1/volumes.new" && mv "$1/volumes.new" "$1/volumes"
}

# In a helper.
store_backup() {
  cd /copy && : >/dev/shm/skipped || exit $?
  refuse_links /copy/files
  # A Redis may have its settings and users beside its data.
  layout '.databases[] | select(.dumped) | (if .engine == "redis" then "*.rdb", "*.aof", "appendonly*" else "*" end) + " " + .place' >/dev/shm/places
  while IFS= read -r line; do skip "${line#* }" "/${line%% *}"; done </dev/shm/places
  copy_sqlite_files
  count_files
  compare_with_baseline
  set -- --tag counted=yes
  # restic splits a tag at its commas.
  [ ! -s "$work/lost" ] || set -- "$@" --tag "full=$(cat "$work/full"),lost=$(tr -d ',\n' <"$work/lost")"
  upload unread --exclude-file /dev/shm/skipped "$@"
}

# skip PLACE ENDING: restic reads these as patterns, with variables in them.
skip() { printf '/copy/files/%s%s\n' "$(printf %s "$1" | sed 's/[][*?\\]/\\&/g; s/[$]/$$/g')" "$2" >>/dev/shm/skipped; }
