# probe HOST SHELL...: prints how the web service answers at HOST, as "HTTP" and a status, or why it does not.
# SHELL is a command that starts sh in a container on its network.
probe() {
  probed=http://$1:$port$health_path && shift
  "$@" -c "$(cat ./request.sh)" sh "$probed" "$health_host" "$health_scheme" 2>&1 |
    awk '/^ *HTTP\// && !status { status = "HTTP " $2 } { last = $0 } END { print status ? status : last }'
}

# probe_endpoint NAME:ALIAS:PORT: the same for a further endpoint, from the proxy.
# shellcheck disable=SC2030 # Its settings are meant for this subshell alone.
probe_endpoint() (
  address=${1#*:}
  port=${address#*:} health_path=/ health_host=127.0.0.1 health_scheme=http
  probe "${address%:*}" docker exec hallvi-proxy sh
)
