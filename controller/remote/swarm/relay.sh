# Reaching another server's Docker over the overlay, through the relay that image-service.sh starts.
. ./tasks.sh

relay_folder=$HOME/.hallvi/cluster

# The other servers that can take replicas now.
other_nodes() { swarm node ls --format '{{.ID}} {{.Status}} {{.Availability}}' | sed -n 's/ Ready Active$//p' | grep -vxF "$self" || true; }

# reach_node NODE SECONDS: from here on, `there` is Docker on that server. Call it in a subshell.
reach_node() {
  give_up=$(($(date +%s) + $2))
  while :; do
    task=$(swarm service ps -q --filter "node=$1" --filter desired-state=running hallvi-images | head -n 1)
    receiver=$([ -z "$task" ] || swarm inspect --type task -f '{{range .NetworksAttachments}}{{range .Addresses}}{{.}}{{end}}{{end}}' "$task")
    client=$relay_folder/${receiver%/*}
    if [ -n "$receiver" ] && mkdir -p "$client"; then
      [ -e "$client/config.json" ] || printf '{"HttpHeaders":{"Receiver":"%s"}}' "${receiver%/*}" >"$client/config.json"
      ! there images -q hallvi.local/none >/dev/null 2>&1 || return 0
    fi
    [ "$(date +%s)" -lt $give_up ] || return 1
    sleep 1
  done
}

there() { within "${relay_seconds:-1800}" env docker --config "$client" -H "unix://$relay_folder/relay.sock" "$@"; }
