# The edge's container, which runs while the server has a public site. The current folder is the proxy's, and is locked.
. ../lib/put.sh

let_through='ln -sf /etc/caddy/_public.sock /dev/shm/proxy'

run_edge() {
  ls ./*.public.site >/dev/null 2>&1 || return 0
  case $(docker inspect -f '{{.State.Status}}' hallvi-edge 2>/dev/null) in
    running)
      # It changes only with the certificate authority in Settings, or with a new Hallvi.
      [ "$(cat _edge _roots)" != "$(cat _edge.loaded 2>/dev/null)" ] || return 0
      reply=$(docker exec hallvi-edge caddy reload --force -c /etc/caddy/_edge --adapter caddyfile 2>&1) || { echo "$reply"; return 1; } ;;
    *) remove_edge
      docker run -d --name hallvi-edge --label hallvi.edge --restart unless-stopped --init -p 80:80 -p 443:443 \
        --log-driver json-file --log-opt max-size=10m --log-opt max-file=3 -v "$proxy:/etc/caddy:ro" -v hallvi-proxy:/data \
        "$proxy_image" sh -c "$let_through && exec caddy run -c /etc/caddy/_edge --adapter caddyfile" >/dev/null || return 1
      docker exec hallvi-edge sh -c "$(cat ./await-caddy.sh)" || { docker logs --tail 3 hallvi-edge; return 1; } ;;
  esac
  put _edge.loaded "$(cat _edge _roots)"
}

remove_edge() { docker rm -f hallvi-edge >/dev/null 2>&1; }

# Runs a command while the edge holds new requests, and gives the proxy a moment to read those that it has been sent.
# Should this job be killed, the edge lets them through by itself.
while_holding() {
  ls ./*.public.site >/dev/null 2>&1 || { "$@"; return $?; }
  docker exec hallvi-edge sh -c "(sleep 20; $let_through) >/dev/null 2>&1 & echo \$! >/dev/shm/timer; rm -f /dev/shm/proxy; sleep 0.2" 2>/dev/null
  "$@"
  held_status=$?
  docker exec hallvi-edge sh -c "$let_through; kill \$(cat /dev/shm/timer)" >/dev/null 2>&1
  return $held_status
}
