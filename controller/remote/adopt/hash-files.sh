# Changes nothing. For each path on its input, prints a line "path", and then the hash and name of each file there.
# Anything else that it prints means that it could not read them all.
: "${most:?}"
hash='sha256sum'
command -v sha256sum >/dev/null || hash='shasum -a 256'
while IFS= read -r path; do
  echo path
  if find "$path" ! -type d 2>&1 | head -n "$((most + 1))" | awk -v most="$most" 'END { exit NR > most }' &&
    [ -z "$(find "$path" -type f -size +20000 2>&1)" ]; then
    # shellcheck disable=SC2086 # The program's name and flags are split into words.
    find "$path" -type f -exec $hash {} + -o ! -type d -print 2>&1 || true
  else echo unread
  fi
done
