# In a container that has a volume at /found. Takes a folder in it, the path at which a service sees that folder, and
# the program that tells data from caches. A file that is as the repository gave it, in /base, is no data.
from=/found$1 base=/base$1
[ -e "$from" ] || exit 0
# The files that name a database are near the top.
{ find "$from" -maxdepth 4 -type f; find "$from" -mindepth 5 -type f; } 2>/dev/null | while IFS= read -r file; do
  file=${file#"$from"}
  [ -f "$base$file" ] && cmp -s "$from$file" "$base$file" || printf '%s\n' "$2$file" || break
done 2>/dev/null | awk "$3"
