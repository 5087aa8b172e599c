# The data that a restore has replaced is uploaded once the application is running again. Until that has worked it waits
# in unsent/, which nothing clears.

# A folder is moved at once, so after a power cut it is in one place or the other.
keep_replaced_data() {
  [ ! -e "$work/swapped" ] || [ ! -e "$work/old" ] || { mkdir -p "$state/unsent" && chmod 700 "$state/unsent" && mv "$work/old" "$state/unsent/$(date +%s)" && sync; }
}

# Sets $safety to the id of the last one sent.
send_replaced_data() {
  safety=''
  for each in "$state"/unsent/*; do
    [ -d "$each" ] || continue
    (cd "$each" && upload safety) || return $?
    safety=$(cat "$work/made")
    mv "$each" "$work/sent-$safety"
  done
  rmdir "$state/unsent" 2>/dev/null
  [ -z "$safety" ] || { list_snapshots && save_list; } || true
}
