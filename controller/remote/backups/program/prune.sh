# Whatever its age, it spares the backup that last passed a drill, the one last restored, and the last full one.
# shellcheck disable=SC2086 # Flags and snapshot ids are split into words.
prune() {
  # Backups from a clock that ran ahead come first in every count, and must not use up the places of the others.
  policy=$(snapshots '(tagged("backup") | map(select(is_future)) | length) as $ahead
    | "--keep-last 3 \($retention)" | gsub("(?<count>[1-9][0-9]*)"; .count | tonumber + $ahead | tostring)' --arg retention "$retention" 2>$errors) &&
    in_repository forget --dry-run --json --tag backup --group-by '' --keep-within 48h $policy >/dev/shm/verdict &&
    expired=$(snapshots '[(runs | map(select(.ok and .kind != "backup")) | group_by(.kind)[] | last.copy), (usable | last | .id[:8], tag("full"))] as $spared
      | ($verdict[0][]?.remove[]?), (tagged("safety") + tagged("unread") | .[] | select(seconds < now - $days * 86400))
      | select(.id[:8] | IN($spared[]) | not) | .id' --argjson days "$safety_days" --slurpfile verdict /dev/shm/verdict 2>$errors) &&
    { [ -z "$expired" ] || { in_repository forget -q --prune $expired >/dev/null && list_snapshots && save_list; }; } ||
    repository_failed "The backup $copy is stored, but old backups could not be removed."
}
