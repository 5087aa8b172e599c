# The secrets of read-only containers. A service may outlast many deployments, so these are not in a deployment's folder.

# write_secret_files DEPLOYMENT: only this user can enter the folder. Its files are open to all, since a container may
# run as anyone.
write_secret_files() {
  eval "set -- $(cat "starts/$1/secret-files")"
  while [ $# -gt 0 ]; do
    (umask 077; mkdir -p secret-files)
    [ -e "secret-files/$1" ] || { put "secret-files/$1" "$2" && chmod 644 "secret-files/$1"; }
    shift 2
  done
}

remove_unused_secret_files() {
  for each in secret-files/*; do
    [ ! -e "$each" ] || grep -qsF "$each" starts/*/override.yaml || rm -f "$each"
  done
}
