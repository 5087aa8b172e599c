# An unnamed volume lasts only while each container hands it to the next, so the web service's get names from their
# paths. One that only hides built files from a mount above it must not last, and gets a name that ends with its release.
# Only the built image can say what volumes it has, which is why the job writes this part of the override.

name_volumes() {
  while IFS= read -r path; do mkdir -p "shared/$path"; done <"starts/$start/folders"
  mounted='' declared=''
  for name in $own; do
    entries='' paths=$(unnamed_volumes "$name")
    while IFS= read -r path; do
      case $path in
        */node_modules | */.next | */.nuxt | */vendor | */.venv | */venv) key=built-$release-$name ;;
        /*) [ "$name" = "$web" ] || continue; key=kept ;;
        *) continue ;;
      esac
      ! grep -qxF "$name taken $path" "starts/$start/mounts" || continue
      key=hallvi-$key$(printf %s "$path" | tr -c a-zA-Z0-9 -)-$(printf %s "$path" | cksum | cut -d ' ' -f 1)
      entries="$entries{type: volume, source: $key, target: '$(printf %s "$path" | sed "s/['$]/&&/g")'}, "
      declared="$declared$key: {}, "
      printf 'mount\t%s\t%s\t%s\trw\n' "$name" "$path" "${stack}_$key" >>"starts/$start/layout"
    done <<PATHS
$paths
PATHS
    [ -z "$entries" ] || mounted="$mounted'$name': {volumes: [$entries]}, "
  done
  put "starts/$start/volumes.yaml" "{services: {$mounted}, volumes: {$declared}}"
}

unnamed_volumes() {
  {
    sed -n "s/^$1 unnamed //p" "starts/$start/mounts"
    # With volumes_from, another container may supply the image's volumes.
    # shellcheck disable=SC2086 # Service names are split into words.
    among "$1" $borrowers ||
      docker image inspect -f '{{with index .Config "Volumes"}}{{range $path, $_ := .}}{{println $path}}{{end}}{{end}}' "$(image_of "$1")"
  } | sed 's|/*$||' | sort -u
}

# Compose makes no external volume, and a new server has none of those that an adoption kept.
make_volumes() {
  for each in $create_volumes; do docker volume inspect "$each" >/dev/null 2>&1 || docker volume create "$each" >/dev/null; done
}

remove_built_volumes() {
  for each in $(docker volume ls -q --filter "name=^${stack}_hallvi-built-"); do
    grep -qsx "$(echo "$each" | sed 's/^[^_]*_hallvi-built-//; s/-.*//')" good || command docker volume rm "$each" >/dev/null 2>&1
  done
}
