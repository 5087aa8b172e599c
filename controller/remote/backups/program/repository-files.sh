# A writable mount may hold files from the repository, such as settings or code. Brought back from an older backup they
# would count as changed on the server, and no release would replace them again. So a backup has the repository's
# version in given/, and each file that was still the same as that is restored as the running release has it.

# each_shared FUNCTION: runs it for each store in shared/, with $name, and in $given what the repository last gave for it.
each_shared() {
  layout --arg shared "$app/shared" '.stores[] | select(.source + "/" | startswith($shared + "/"))
    | .name + " " + (.source | ltrimstr($shared))' >/dev/shm/shared || return $?
  while IFS= read -r line; do
    name=${line%% *} given=$app/shared.base${line#* }
    "$1" || return $?
  done </dev/shm/shared
}

keep_repository_files() {
  { mkdir -p "$work/copy/given" && each_shared keep_base; } 2>$errors || fail 'The files that the repository gave could not be copied.'
}

keep_base() { [ ! -e "$given" ] || cp -a "$given" "$work/copy/given/$name"; }
# A safety backup has no given/, and is restored exactly.
follow_release() {
  [ ! -d "$work/new/given" ] || each_shared follow_store 2>$errors || fail 'The files that the repository gave could not be put in place.'
}

follow_store() {
  [ -e "$work/new/files/$name" ] || return 0
  for side in "$work/new/given/$name" "$given"; do
    find "$side" -type f 2>/dev/null | while IFS= read -r file; do printf '%s\n' "${file#"$side"}"; done
  done | sort -u | while IFS= read -r file; do follow_file || exit $?; done
}

follow_file() {
  was=$work/new/given/$name$file to=$work/new/files/$name$file
  if cmp -s "$was" "$given$file" || leads_out "$work/new/files" "$name$file"; then return 0
  elif [ ! -e "$was" ]; then
    # A file may lie where the release now has a folder.
    [ -e "$to" ] || ! mkdir -p "${to%/*}" 2>/dev/null || cp -p "$given$file" "$to"
  elif [ -L "$to" ] || ! cmp -s "$was" "$to"; then return 0
  elif [ -f "$given$file" ]; then cat "$given$file" >"$to"
  elif [ -n "$file" ]; then rm "$to"
  fi
}
