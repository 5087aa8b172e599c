# A database whose folder is in no mount has its files in its container, where no helper can mount them.

# each_unmounted CONDITION FUNCTION FOLDER: runs it for each such store, with $name, $id and $folder.
each_unmounted() {
  for name in $(layout ".stores[] | select(.type == \"container\" and $1).name"); do
    eval "$(layout --arg name "$name" '.stores[] | select(.name == $name) | @sh "id=\(.source) folder=\(.target)"')"
    "$2" "$3/$name" 2>$errors || fail "The folder $folder of a database, which is in no mount, could not be copied."
  done
}

# The dump has the data. This empty folder gives a restore its owner.
copy_owner() { owner=$(docker exec "$id" stat -c %u:%g "$folder/.") && mkdir -p "$1" && chown "$owner" "$1" && chmod 700 "$1"; }

copy_out() {
  mkdir -p "$1" || return $?
  # A container that has never started has no such folder yet.
  has_file "$id" "$folder" || return 0
  docker cp "$id:$folder/." - >"$work/folder.tar" && tar --numeric-owner -xf "$work/folder.tar" -C "$1" && rm "$work/folder.tar"
}

# Docker cannot delete from a stopped container, but it can put a file in place of a folder, and the other way round.
copy_in() {
  [ -e "$1" ] || return 0
  stand_in=/dev/shm/stand-in$folder
  mkdir -p "${stand_in%/*}" && : >"$stand_in" && overwrite_folder && rm "$stand_in" &&
    mkdir "$stand_in" && take_owner "$1" "$stand_in" && overwrite_folder && rmdir "$stand_in" &&
    tar --numeric-owner -cf "$work/folder.tar" -C "$1" . && docker cp - "$id:$folder" <"$work/folder.tar" && rm "$work/folder.tar"
}

# `docker cp` always forbids that, so this asks Docker's API.
overwrite_folder() {
  tar --numeric-owner -cf /dev/shm/stand-in.tar -C /dev/shm/stand-in "${folder#/}" || return $?
  reply=$({
    printf 'PUT /containers/%s/archive?path=/ HTTP/1.0\r\nContent-Length: %s\r\n\r\n' "$id" "$(stat -c %s /dev/shm/stand-in.tar)"
    cat /dev/shm/stand-in.tar
  } | docker system dial-stdio)
  case $reply in 'HTTP/1.'?' 200'*) ;; *) echo "$reply" | tail -n 1 >&2; return 1 ;; esac
}

# has_file CONTAINER PATH: only Docker's word that it is not there counts as no.
has_file() { docker cp -L "$1:$2" - 2>/dev/shm/absent | head -c 1 >/dev/null; ! grep -qiE 'could not find the file|no such container:path' /dev/shm/absent; }
