# Serves a stack as $site says. With no site it is private, and the last one to go closes ports 80 and 443.
: "${stack:?}" "${site?}" "${root_certificates?}" "${proxy_image:?}"
network=$stack-proxy proxy=$HOME/.hallvi/proxy force=''

change() {
  check_home_format
  cd "$proxy" && exec 7>lock && lock 7 && [ -e "$stack.loaded" ] || fail 'The proxy does not know this application. Deploy it first.'
  create_proxy_network || exit 1
  before=$(cat "$stack.tls.site" 2>/dev/null)
  [ -z "$site" ] || [ -e _public.ports ] || need_ports
  [ -z "$root_certificates" ] || put "$stack.roots" "$root_certificates"
  # Sent again unchanged, it makes Caddy try for a certificate at once.
  [ "$site" != "$before" ] || force=--force
  serve "$site" && return 0
  serve "$before" >/dev/null 2>&1
  fail 'The proxy did not take the change, so it was undone.'
}

serve() {
  # The name sorts after that of the stack's own site, whose routes it imports.
  if [ -n "$1" ]; then put "$stack.tls.site" "$1"; else rm -f "$stack.tls.site"; fi
  if ls ./*.tls.site >/dev/null 2>&1; then put _public.ports '-p 80:80 -p 443:443 '; else rm -f _public.ports; fi
  run_proxy || return 1
  reply=$(docker exec hallvi-proxy caddy reload $force -c /etc/caddy/Caddyfile 2>&1) && return 0
  echo "$reply" | tail -n 3
  false
}

need_ports() {
  cat /proc/net/tcp /proc/net/tcp6 2>/dev/null | awk '$4 == "0A" && $2 ~ /:(0050|01BB)$/ { taken = 1 } END { exit taken }' && return 0
  ss -Hltnp '( sport = :80 or sport = :443 )' 2>/dev/null
  fail 'Another program on the server is using port 80 or 443. Stop it, or move it to other ports.'
}

. ../lib/home.sh
. ../lib/lock.sh
. ./container.sh

# It takes seconds, and other applications depend on its not being stopped half way.
trap '' TERM
change
