# Brings the files in shared/ that its input names up to date. Takes the release's folder, and a second argument if it runs
# as root among other users' files.
new=$1 as_root=$2
. ../lib/copy.sh

count_executable() { find "$1" -prune -type f -perm -100 2>/dev/null | wc -l; }

merge_file() {
  # Docker makes a folder where a mounted file is missing.
  [ ! -f "$new/$file" ] || [ ! -d "shared/$file" ] || rmdir "shared/$file" 2>/dev/null || true
  if [ -f "$new/$file" ] && [ -f "shared/$file" ] && [ ! -L "shared/$file" ] && [ -f "shared.base/$file" ]; then
    case $(($(count_executable "$new/$file") - $(count_executable "shared.base/$file"))) in
      1) chmod a+x "shared/$file" || return $? ;;
      -1) chmod a-x "shared/$file" || return $? ;;
    esac
  fi
  if cmp -s "$new/$file" "shared.base/$file" || cmp -s "$new/$file" "shared/$file"; then return 0
  elif [ -e "shared/$file" ] && ! cmp -s "shared/$file" "shared.base/$file"; then
    echo "Kept $file, which was changed on the server, as it is."
  else replace_file
  fi
}

# The new file belongs to whoever had the old one, or else the folder above it.
replace_file() {
  made=shared/$file nearest=shared/$file
  until [ -e "$nearest" ]; do made=$nearest nearest=$(dirname "$nearest"); done
  [ -z "$as_root" ] || owner=$(stat -c %u:%g "$nearest")
  rm -f "shared/$file" || return $?
  [ -e "$new/$file" ] || return 0
  copy "$new/$file" "shared/$file" && { [ -z "$as_root" ] || chown -hR "$owner" "$made"; }
}

while IFS= read -r file; do merge_file || { echo "The shared file $file could not be updated."; exit 1; }; done
