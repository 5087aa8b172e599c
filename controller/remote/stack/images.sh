# Changes nothing. Reads logins from its input, and asks the registries about the images that the running release pulls.
# It prints that release's number, and then for each image, between tabs: its name, the service that runs it as the web
# service if one does, the digests that it has here, and what its registry said.
# shellcheck disable=SC2046,SC2086 # Container ids and image names are split into words.
: "${stack:?}" "${seconds:?}" "${pinned?}"
. ../lib/containers.sh
. ../lib/plan.sh
. ../lib/registry.sh
. ../lib/time-limit.sh

folder=$(mktemp -d) || exit 1
trap 'rm -rf "$folder"' EXIT
cat >"$folder/logins"
cd "$HOME/.hallvi/apps/$stack" && read_plan "./starts/$(cat current)/plan" && ids=$(containers -a) || exit 1
in_use=$([ -z "$ids" ] || docker inspect -f '{{.Config.Image}} {{.Image}}' $ids)
sign_in "$folder" 2>/dev/null

# The tag may have moved on this server since a container was made from it.
image_in_use() {
  for pair in $own_images; do [ "$1" != "$web_source" ] || [ "${pair%%=*}" != "$web" ] || set -- "${pair#*=}"; done
  printf '%s\n' "$in_use" | awk -v name="$1" '$1 == name { id = $2 } END { print id ? id : name }'
}

ask_registry() {
  docker buildx version >/dev/null 2>&1 || { echo 'The server has no Buildx. Settings, Server says how to install it.'; return 0; }
  within "$seconds" docker buildx imagetools inspect "$1" 2>&1 |
    awk '$1 == "Digest:" && !digest { digest = $2 } NF { last = $0 } END { print digest ? digest : last }'
}

echo "$release"
count=0
for image in $(printf '%s\n' $web_source $pulled | sort -u); do
  # One that the Compose file itself names by digest can never change.
  case $image in *@*) case " $pinned " in *" $image "*) ;; *) continue ;; esac ;; esac
  digests=$(docker image inspect -f '{{join .RepoDigests " "}}' "$(image_in_use "$image")" 2>/dev/null)
  # One with no digest was made or loaded on this server.
  case $image$digests in *@*) ;; *) continue ;; esac
  [ "$image" = "$web_source" ] && serves=$web || serves=''
  count=$((count + 1))
  printf '%s\t%s\t%s\t%s\n' "${image%@*}" "$serves" "$image $digests" "$(ask_registry "${image%@*}")" >"$folder/answer-$count" &
done
wait
[ $count = 0 ] || cat "$folder"/answer-*
