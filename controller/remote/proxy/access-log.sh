# Changes nothing. Prints a frame, then up to $bytes of a stack's access log from byte $start of the first file after $after.
: "${stack:?}" "${after?}" "${start:?}" "${bytes:?}"
cd "$HOME/.hallvi/proxy/$stack.logs" 2>/dev/null && [ -e since ] || exit 0
now=$(date +%s) reader=''

# The live file is opened before the rotated ones are listed: if it is rotated in between, the list has it.
[ ! -e access.log ] || { exec 3<access.log; reader=plain; }
# A rotated file's name holds the time of its rotation. A compressed file is whole once the plain one has gone.
# shellcheck disable=SC2012,SC2046 # Only plain names get through sed.
set -- $(ls | sed -n 's/^\(access-[-0-9A-Za-z.]*[.]log\)\([.]gz\)\{0,1\}$/\1/p' | LC_ALL=C sort -u |
  LC_ALL=C awk -v after="$after" '$0 > after')
if [ $# = 0 ]; then
  [ -n "$reader" ] || { echo 'It has been deleted. "docker restart hallvi-proxy" on the server starts a new one.' >&2; exit 1; }
elif [ -e "$1" ]; then exec 3<"$1"; reader=plain
elif command -v gzip >/dev/null; then exec 3<"$1.gz"; reader=packed
else echo 'gzip is not installed on the server.' >&2; exit 1
fi

plain() { tail -c "+$((start + 1))" <&3; }
packed() { gzip -dc <&3 | tail -c "+$((start + 1))"; }
frame log "$now" "$(($(cat since) + 0))" $# "$1"
$reader | head -c "$bytes"
