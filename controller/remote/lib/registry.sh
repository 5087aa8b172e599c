# sign_in FOLDER: from here on Docker also has the logins in FOLDER/logins, which are "REGISTRY USER PASSWORD" lines.
# They go into a copy of the user's settings, so that no other application gets them, and the user's own stay.
sign_in() {
  [ "${DOCKER_CONFIG-}" != "$1/docker" ] && grep -qs . "$1/logins" || return 0
  rm -rf "$1/docker" && mkdir -m 700 "$1/docker" || return 1
  for setting in "${DOCKER_CONFIG:-$HOME/.docker}"/*; do
    [ -e "$setting" ] || continue
    if [ "${setting##*/}" = config.json ]; then cp "$setting" "$1/docker/"; else ln -s "$setting" "$1/docker/"; fi
  done
  export DOCKER_CONFIG="$1/docker"
  while read -r registry login password; do
    [ -n "$registry" ] || continue
    said=$(printf %s "$password" | docker login --username "$login" --password-stdin "$registry" 2>&1) ||
      echo "$login could not sign in to $registry. $(printf '%s\n' "$said" | tail -n 1)" >&2
  done <"$1/logins"
}
