# A backup stops and pauses nothing, so there is no way for it to leave the application stopped.

backup() {
  step 'Open the destination'
  [ -e "$state/claimed" ] || refuse 'This server awaits a restore. Until then it takes no backups, which would be empty.'
  open_repository
  is_claimed || refuse 'Another server has taken these backups over, so this one takes no more backups.'
  step 'Find the data'
  lock_data
  read_layout
  refuse_nested_mounts
  describe_backup "$work/copy" .databases
  keep_repository_files
  for each in $(layout '.databases[].service'); do
    step 'Dump a database'
    pick_database "$each"
    dump_database "$work/copy/databases/$service"
  done
  step 'Store the backup'
  helper store_backup
  release_data
  copy=$(cat "$work/made")
  step 'Read it back'
  confirm "$work/copy"
  list_snapshots || repository_failed 'The backups could not be listed.'
  { save_list && save_contents; } 2>$errors || fail "The backup $copy is stored, but could not be noted on the server."
  step 'Remove old backups'
  prune
  due_in $((every - ($(date +%s) - offset) % every))
  outcome="Stored the backup $copy.$(cat "$work/notes" 2>/dev/null)"
}

# The folder of a dumped database is left out, so what another service keeps there would be in no backup.
refuse_nested_mounts() {
  nested=$(layout 'first(.databases[] as $database | .services[] | select(.name != $database.service) | .mounts[]
    | select(.writable and .kind == "data" and (.place + "/" | startswith($database.place + "/")))
    | "\(.mount) is in the folder of the database \($database.service)")')
  [ -z "$nested" ] ||
    refuse "The mount $nested, which is dumped and not copied as files. Give it a volume of its own, or leave it out of the plan."
}

# describe_backup FOLDER DUMPS
describe_backup() {
  { mkdir -p "$1" && put "$work/start" "$start" &&
    layout "{format: $backup_format, release, stores: (.stores | map({name})), databases: ($2 | map({service, engine, place}))}" >"$1/contents.json"; } 2>$errors ||
    fail 'The list of contents could not be written.'
}

save_contents() {
  layout -c --rawfile sqlite "$work/sqlite" '.databases as $databases | [.services[] | .name as $name | .mounts[] | select(.writable)
    | select(.source | test("_hallvi-built-") | not) | .place as $place
    | {mount, how: (if .kind != "data" then .kind else
        first($databases[] | select(.service == $name and (.place + "/" | startswith($place + "/"))) | .engine) // "files" end),
       sqlite: [$sqlite | split("\n")[] | select($place and (. + "/" | startswith($place + "/")))] | length}]' >"$state/contents.new" &&
    mv "$state/contents.new" "$state/contents" && cp "$work/sqlite" "$state/sqlite"
}

# In a helper.
store_backup() {
  cd /copy && : >/dev/shm/skipped || exit $?
  refuse_links /copy/files
  # A Redis may have its settings and users beside its data.
  layout '.databases[] | (if .engine == "redis" then "*.rdb", "*.aof", "appendonly*" else "*" end) + " " + .place' >/dev/shm/places
  while IFS= read -r line; do skip "${line#* }" "/${line%% *}"; done </dev/shm/places
  copy_sqlite_files
  upload backup --exclude-file /dev/shm/skipped
}

# skip PLACE ENDING: restic reads these as patterns, with variables in them.
skip() { printf '/copy/files/%s%s\n' "$(printf %s "$1" | sed 's/[][*?\\]/\\&/g; s/[$]/$$/g')" "$2" >>/dev/shm/skipped; }
