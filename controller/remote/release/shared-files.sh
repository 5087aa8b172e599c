# What containers mount from the repository lives in shared/, which no release replaces. It follows the repository as a
# working folder follows `git pull`: shared.base/ has what the repository last gave, and a file that differs from that
# is the application's data, and stays.
. ../lib/copy.sh

shared_files_differ() {
  while IFS= read -r path; do
    [ -e "releases/$release/$path" ] || [ -e "shared.base/$path" ] || continue
    is_as_last_given || return 0
  done <"starts/$started/shared"
  return 1
}

is_as_last_given() {
  diff -r "releases/$release/$path" "shared.base/$path" >/dev/null 2>&1 &&
    [ "$(programs_in "releases/$release")" = "$(programs_in shared.base)" ]
}

programs_in() (cd "$1" && find "./$path" -type f -perm -100 | sort)

share_files() {
  mkdir -p shared shared.base
  while IFS= read -r path; do
    new=releases/$release
    mkdir -p "$(dirname "shared/$path")" 2>/dev/null || true
    [ -e "$new/$path" ] || [ -e "shared.base/$path" ] || continue
    if [ ! -e "shared/$path" ]; then [ ! -e "$new/$path" ] || copy "$new/$path" "shared/$path"
    elif is_as_last_given; then continue
    else merge_files || exit $?
    fi
    rm -rf "shared.base/${path%.}"
    [ ! -e "$new/$path" ] || copy "$new/$path" "shared.base/${path%.}"
  done <"starts/$started/shared"
}

# Files that a container has given to its own user can be read and changed only from a container.
merge_files() {
  set -- -c "$(cat ./merge.sh)" merge "$new" "$path"
  if [ -z "$(find "shared/$path" ! -user "$(id -u)" 2>/dev/null | head -n 1)" ]; then sh "$@"
  else docker run --rm --network none -w /stack -v "$PWD/shared:/stack/shared" -v "$PWD/shared.base:/stack/shared.base:ro" \
    -v "$PWD/$new:/stack/$new:ro" "$proxy_image" sh "$@" as-root
  fi
}
