# Changes nothing. Prints the hash and name of each file in a folder that an image was built from, or a dash for the hash
# of a link or a large file. Its input has the paths to leave out. Anything else that it prints means that it could not read them all.
: "${folder:?}" "${most:?}"
hash='sha256sum'
command -v sha256sum >/dev/null || hash='shasum -a 256'
cd "$folder" 2>&1 || exit 0
set -- -name .git -o -name node_modules -o -name __pycache__ -o -name .venv
while IFS= read -r path; do set -- "$@" -o -path "./$path"; done
if find . \( "$@" \) -prune -o ! -type d -print 2>&1 | head -n "$((most + 1))" | awk -v most="$most" 'END { exit NR > most }'; then
  # shellcheck disable=SC2086 # The program's name and flags are split into words.
  find . \( "$@" \) -prune -o -type f -size -20000 -exec $hash {} + 2>&1
  find . \( "$@" \) -prune -o \( -type l -o -type f -size +19999 \) -exec printf '%s  %s\n' - {} \; 2>&1
else echo unread
fi
exit 0
