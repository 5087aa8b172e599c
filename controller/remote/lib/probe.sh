# probe HOST SHELL...: prints how the web service answers at HOST, as "HTTP" and a status, or why it does not.
# SHELL is a command that starts sh in a container on its network.
probe() {
  probed=http://$1:$port$health_path && shift
  "$@" -c "$(cat ./request.sh)" sh "$probed" 2>&1 |
    awk '/^ *HTTP\// && !status { status = "HTTP " $2 } { last = $0 } END { print status ? status : last }'
}
