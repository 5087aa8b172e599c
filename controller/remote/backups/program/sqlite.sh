# SQLite is found by its header and copied by the helper's own sqlite3, so the application's image needs none.

copy_sqlite_files() {
  # A database is a whole number of pages, which spares opening most files. One that vanishes meanwhile is no error.
  find files -type f -size +0 -exec stat -c '%s %n' {} + 2>/dev/null | awk '$1 % 512 == 0 && sub(/^[0-9]+ files\//, "")' >/dev/shm/candidates 2>$errors ||
    fail 'The SQLite databases could not be looked for.'
  : >"$work/sqlite"
  while IFS= read -r file; do
    case /$file/ in */../*) continue ;; esac
    [ "$(head -c 15 "files/$file" 2>/dev/null | tr -d '\000')" != 'SQLite format 3' ] || copy_sqlite
  done </dev/shm/candidates
}

copy_sqlite() {
  case $file in */*) ;; *)
    [ "$(od -An -j18 -N1 -tu1 "files/$file" | tr -d ' ')" != 2 ] ||
      refuse "The SQLite database $file is mounted as a single file, so its newest writes are in a -wal file that only its container has. Mount its folder."
  esac
  # Inside a transaction, the copy is of one moment and does not begin again at each write.
  if ! sqlite3 -bail "files/$file" '.timeout 30000' BEGIN 'SELECT count(*) FROM sqlite_master' '.backup /copy/sqlite.new' </dev/null >/dev/null 2>$errors; then
    grep -qE 'not a database|malformed' $errors || fail "The SQLite database $file could not be copied."
    ! grep -qsxF -e "$file" "$state/sqlite" || fail "The SQLite database $file is corrupted, and was sound at the last backup."
    rm -f sqlite.new
    note "$file is not a sound SQLite database, and was copied as a plain file"
    return 0
  fi
  [ -s sqlite.new ] || refuse "The copy of the SQLite database $file is empty."
  { take_owner "files/$file" sqlite.new && mkdir -p "$(dirname "sqlite/$file")" && mv sqlite.new "sqlite/$file" &&
    printf '%s\n' "$file" >>"$work/sqlite"; } 2>$errors || fail "The SQLite database $file could not be copied."
  count_tables "sqlite/$file" | DATABASE=${file#*/} awk -F '\t' '{ print $1 "\t" ENVIRON["DATABASE"] "\t" $2 }' | count sqlite "${file%%/*}"
  for ending in '' -wal -shm -journal; do skip "$file" "$ending"; done
}

# Prints the rows and the name of each table, with a tab between. It leaves no -wal file beside the copy.
count_tables() {
  sqlite3 "$1" "SELECT printf('SELECT count(*) || char(9) || %Q FROM \"%w\" NOT INDEXED;', replace(replace(name, char(9), ' '), char(10), ' '), name)
    FROM sqlite_master WHERE type = 'table' AND rootpage > 0 AND name NOT LIKE 'sqlite_%'" </dev/null >/dev/shm/queries 2>/dev/null
  sqlite3 "$1" </dev/shm/queries 2>/dev/null
}

take_owner() { chown "$(stat -c %u:%g "$1")" "$2" && chmod "$(stat -c %a "$1")" "$2"; }
# Checks each database of the fetched backup, and puts it among the files.
place_sqlite_files() {
  [ -d "$work/new/sqlite" ] || return 0
  (cd "$work/new/sqlite" && find . -type f) >/dev/shm/candidates 2>$errors || fail 'The SQLite databases of the backup could not be listed.'
  while IFS= read -r file; do
    file=${file#./}
    from=$work/new/sqlite/$file to=$work/new/files/$file
    if ! { sqlite3 "$from" 'PRAGMA quick_check' </dev/null >$errors 2>&1 && [ "$(cat $errors)" = ok ]; }; then
      grep -qE 'no such (collation|function|module|tokenizer)|unknown function' $errors || fail "The SQLite database $file is corrupted in the backup."
      found "SQLite $file needs an extension of the application, so its pages were not checked"
    fi
    found "SQLite $file has $(count_tables "$from" | total)"
    { rm -f "$to" "$to-wal" "$to-shm" "$to-journal" && mv "$from" "$to"; } 2>$errors || fail "The SQLite database $file could not be put in place."
  done </dev/shm/candidates
}
