# The restic repository. A backup is a snapshot tagged "backup" or "safety", or "unread" until it has been read back. One
# tagged "claim" names the server that may write.

# The layout inside a snapshot. It is in its contents.json, and among its tags.
backup_format=1

# shellcheck source=/dev/null
take_keys() { . "$plan/keys" && export RESTIC_REPOSITORY="$repository" RESTIC_CACHE_DIR=/cache; }
call_restic() (take_keys && exec restic "$@" 2>$errors)
# 11 says that the repository is locked. unlock removes only the locks that nobody has renewed.
in_repository() {
  call_restic "$@"
  code=$?
  [ $code = 11 ] || return $code
  if [ -e "$state/unlock" ]; then call_restic unlock --remove-all && rm "$state/unlock"; else call_restic unlock; fi >/dev/null
  call_restic --retry-lock 10m "$@"
}

repository_failed() {
  jq -Rr '(fromjson? | objects | .error.message // .message) // .' $errors >/dev/shm/why 2>/dev/null &&
    tr -d '\033' </dev/shm/why | sed 's/\[2K//g' >$errors
  if grep -qiE 'signature ?(we|does)|access ?denied|access ?key|403 forbidden' $errors; then fail "$1 The bucket refused the access key."
  elif grep -qiE 'dial tcp|no such host|connection re|i/o timeout|x509|tls:|context canceled' $errors; then fail "$1 The bucket cannot be reached."
  elif grep -q 'wrong password' $errors; then fail "$1 The restic password does not open the repository."
  elif grep -qiE 'ciphertext|decrypting blob|decompressing blob|wrong data|invalid data|damaged|contains errors|not found in|does not exist|too short|unexpected EOF' $errors; then
    fail "$1 The backup is corrupted in the repository."
  else fail "$1"
  fi
}

# Left alone, restic tries a bucket for a quarter of an hour.
open_repository() {
  : >$errors
  { take_keys && exec timeout "$bucket_seconds" restic snapshots --no-lock --json; } >/dev/shm/snapshots 2>$errors &
  opening=$!
  while kill -0 $opening 2>/dev/null; do [ "$(grep -c retrying $errors)" -lt 3 ] || kill $opening; sleep 0.1; done
  wait $opening
  case $?/$1 in
    0/*) ;;
    10/or-create) call_restic init >/dev/null && list_snapshots || repository_failed 'The repository could not be created.' ;;
    10/*) refuse "There is no repository at $repository. If that is on a disk of its own, mount it." ;;
    *) repository_failed 'The destination could not be opened.' ;;
  esac
}

list_snapshots() { call_restic snapshots --no-lock --json >/dev/shm/snapshots; }
snapshots() {
  filter=$1 && shift && definitions="$(cat ./snapshots.jq)"
  [ -e "$state/history" ] && history=$state/history || history=/dev/null
  jq -r "$@" --rawfile history "$history" "$definitions $filter" /dev/shm/snapshots
}

save_list() {
  snapshots '(usable | last | tag("full")) as $full | restorable | reverse | .[:$most] + (.[$most:] | map(select(.id[:8] == $full)))
    | map({id: .id[:8], at: .time, tags, server: .hostname, bytes: .summary.total_bytes_processed})' -c --argjson most "$listed_backups" >"$state/copies.new" &&
    mv "$state/copies.new" "$state/copies"
}

# From here on, any other server that still has this plan takes no backups and prunes none.
claim() {
  others=$(snapshots 'tagged("claim")[] | select(.hostname != $server) | .id' --arg server "$server")
  is_claimed || in_repository backup -q --host "$server" --tag claim "$app/current" || repository_failed 'The destination could not be written to.'
  # shellcheck disable=SC2086 # Snapshot ids are split into words.
  [ -z "$others" ] || in_repository forget -q $others || repository_failed 'The backups could not be taken over from the other server.'
  : >"$state/claimed"
}

is_claimed() { [ "$(snapshots 'any(tagged("claim")[]; .hostname == $server)' --arg server "$server")" = true ]; }
# upload TAG FLAG...: makes a backup of the current folder. restic saves one even if it could not read every file.
upload() {
  tag=$1 && shift
  in_repository backup --json -q --host "$server" --tag "$tag,format=$backup_format,$(jq -r '"release=\(.release),start=\(.start)"' contents.json)" "$@" . >/dev/shm/summary
  uploaded=$?
  made=$(jq -r 'select(.message_type == "summary") | .snapshot_id[:8]' /dev/shm/summary)
  [ $uploaded = 0 ] && [ -n "$made" ] && put "$work/made" "$made" && return 0
  [ -z "$made" ] || (errors=/dev/null; in_repository forget -q "$made")
  repository_failed 'The backup could not be stored.'
}

# Reads the list of contents of $copy back from the destination, and has restic find every piece of every backup there.
# Only then is it tagged as a backup, which gives it a new id.
confirm() {
  in_repository dump --no-cache "$copy" /contents.json >/dev/shm/contents && cmp /dev/shm/contents "$1/contents.json" >$errors &&
    in_repository check -q >/dev/null || {
    (errors=/dev/null; list_snapshots && save_list)
    repository_failed 'What was stored could not be read back.'
  }
  # The check had the repository to itself, so any lock from here on is someone else's.
  rm -f "$state/unlock"
  in_repository tag -q --add backup --remove unread "$copy" >/dev/null && list_snapshots || repository_failed 'The backup could not be marked as read back.'
  copy=$(snapshots '.[] | select(.original // "" | startswith($first)).id[:8]' --arg first "$copy")
  [ -n "$copy" ] || refuse 'The backup is not among those that the destination lists.'
}
