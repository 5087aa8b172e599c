# How images get from this server to the others, with no registry and without Hallvi. On each other server, a Caddy lets
# through to Docker only the requests that list, load, tag and remove images, and only with the cluster's token. They are on
# an overlay that no container can join. A relay on this server's socket cluster/relay.sock leads to them.
# shellcheck disable=SC2046,SC2086 # Ids are split into words.
. ./overlays.sh
. ./relay.sh
. ../lib/put.sh
. ../lib/lock.sh

receiver_file='{
  admin off
  grace_period 1s
}
http://:2375 {
  @allowed {
    header Token {$TOKEN}
    path_regexp ^(/v[0-9.]+)?/(_ping|images/(json|load|sha256:[0-9a-f]+/(json|tag)|hallvi[.]local/[^?]+))$
  }
  route {
    reverse_proxy @allowed unix//var/run/docker.sock
    respond 403
  }
}'

relay_file='{
  admin off
  grace_period 1s
}
http:// {
  bind unix//cluster/relay.sock|0666
  reverse_proxy {header.Receiver}:2375 {
    header_up Token {$TOKEN}
    transport http {
      dial_timeout 3s
      keepalive off
    }
  }
}'

# Sets $self to this server's node. The two services are made again if another server had the relay.
start_image_service() {
  self=$(swarm node inspect -f '{{.ID}}' self) || return $?
  (
    (umask 077 && mkdir -p "$relay_folder") && exec 8>>"$relay_folder/lock" && lock 8 || exit 1
    [ "$(swarm service ls -q --filter "label=hallvi.relay=$self" | wc -l)" -ne 2 ] || exit 0
    swarm service rm hallvi-relay hallvi-images >/dev/null 2>&1 || true
    TOKEN=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n') && export TOKEN
    make_overlay hallvi-images --internal &&
      caddy_service hallvi-images "$receiver_file" --mode global --constraint "node.id!=$self" --mount type=bind,src=/var/run/docker.sock,dst=/var/run/docker.sock &&
      caddy_service hallvi-relay "$relay_file" --constraint "node.id==$self" --mount "type=bind,src=$relay_folder,dst=/cluster"
  )
}

# caddy_service NAME CADDYFILE FLAG...
caddy_service() {
  service_name=$1 service_file=$2 && shift 2
  swarm service create -d -q --name "$service_name" --label "hallvi.relay=$self" --network hallvi-images --endpoint-mode dnsrr --no-resolve-image \
    --restart-delay 2s --log-driver json-file --log-opt max-size=1m -e TOKEN -e "CADDYFILE=$service_file" "$@" "$proxy_image" \
    sh -c 'printf %s "$CADDYFILE" >/dev/shm/Caddyfile && exec caddy run -c /dev/shm/Caddyfile' >/dev/null
}
