# shellcheck disable=SC2046 # Container ids are split into words.
. ./put.sh
. ./containers.sh

send_traffic() { put "$proxy/$stack.upstream" "$alias:$port"; }

# Visitors wait in the proxy from here until the next send_traffic.
hold_requests() {
  [ -n "$previous" ] && [ -z "$held" ] || return 0
  held=yes
  echo 'Holding requests in the proxy.'
  # Nothing listens here, so the proxy tries each request again until the file names a container.
  put "$proxy/$stack.upstream" 127.0.0.1:1
  drain 30 $(containers --filter label=hallvi.start)
}

# drain SECONDS CONTAINER...: waits for the requests that they are answering.
drain() {
  seconds=$1 && shift
  [ $# -gt 0 ] || return 0
  for address in $(docker inspect -f "{{with index .NetworkSettings.Networks \"$network\"}}{{.IPAddress}}{{end}}" "$@"); do
    docker exec hallvi-proxy sh -c "$(cat ./await-idle.sh)" sh "$address" "$seconds"
  done
}
