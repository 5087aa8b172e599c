. ../lib/put.sh
. ../lib/lock.sh
. ./container.sh

# Makes sure that the proxy runs, knows this application and can reach it.
start_proxy() (
  ignore_sigterm
  (umask 077; mkdir -p "$proxy") && cd "$proxy" || exit 1
  exec 7>lock && lock 7
  create_proxy_network || exit 1
  put Caddyfile "$caddyfile"
  [ -e "$stack.logs/since" ] || { mkdir -p "$stack.logs" && put "$stack.logs/since" "$(date +%s)"; }
  put "$stack.site" "$site"
  put "$stack.ports" "$proxy_ports"
  if run_proxy; then is_loaded || put "$stack.loaded" "$site"; else
    # The other applications must not depend on what this one could not have.
    if [ -e "$stack.loaded" ]; then cp "$stack.loaded" "$stack.site"; else rm -f "$stack.site" "$stack.ports"; fi
    ! ls ./*.site >/dev/null 2>&1 || run_proxy >/dev/null 2>&1
    fail 'The proxy did not start.'
  fi
  run_edge || echo 'The edge did not start, so the domains of this server do not answer.'
)

remove_proxy_network() (
  cd "$proxy" && exec 7>lock && lock 7 || exit 0
  command docker network disconnect "$network" hallvi-proxy
  command docker network rm "$network"
) >/dev/null 2>&1
