# Stops, for good, each container of a stack that publishes a port beyond the server's loopback.
: "${stack:?}"
. ../lib/containers.sh

listed=$(containers --format '{{.ID}} {{.Ports}}') || exit 1
for id in $(echo "$listed" | sed 's/127[.][0-9.]*:[0-9-]*->//g' | awk '/->/ { print $1 }'); do
  docker update --restart no "$id" >/dev/null && docker stop "$id" >/dev/null || exit 1
done
