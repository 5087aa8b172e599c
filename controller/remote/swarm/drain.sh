# On the application's server: moves the replicas of every stack off $node, and takes that out of the managers. Swarm does not
# wait for requests, so a stack's visitors are held for the moment that its replicas there take to leave. It may be run again.
# shellcheck disable=SC2046,SC2086 # Ids are split into words.
: "${node:?}"
. ./quorum.sh
. ./managers.sh
. ./each-stack.sh
. ./stop.sh

hold_if_there() { ! replicas | grep -qF " $node " || hold_requests >/dev/null; }

# Whether DNS gives a balancer any replica but those on other servers.
balancer_finds_node() {
  staying=$(replicas | awk -v node="$node" '$7 != node { print $11 }')
  for each in $(balancers --format '{{.Names}}'); do docker exec "$each" nslookup -type=a "tasks.${each%-balancer}"; done 2>/dev/null |
    sed -n 's/^Address: \([0-9.]*\)$/\1/p' | grep -qvxF "$staying"
}

let_through() {
  # Swarm takes a replica out of DNS, and stops it two seconds later. A busy server is late to begin.
  end=$(($(date +%s) + 30))
  while balancer_finds_node && [ "$(date +%s)" -lt $end ]; do sleep 0.2; done
  # A balancer keeps its list for half a second.
  sleep 0.6
  # With all of a service's replicas gone, the balancer would give up before the first new one has started.
  for _ in $(seq 240); do
    replicas | awk -v node="$node" '{ has[$2] += $5 == "running" && $7 != node } END { for (each in has) if (!has[each]) exit 1 }' && break
    sleep 0.5
  done
  release_visitors
}

require_quorum
swarm node inspect "$node" >/dev/null 2>&1 || exit 0
busy=$(each_stack on-swarm true)
[ -z "$busy" ] || fail "A deployment or a restore of $busy is under way. Try again once it has ended."
trap '' TERM
swarm node update --availability pause "$node" >/dev/null || exit 1
[ "$(swarm node inspect -f '{{.Status.State}}' "$node")" != ready ] || each_stack on-swarm hold_if_there >/dev/null
swarm node update --availability drain "$node" >/dev/null
each_stack on-swarm let_through >/dev/null
for _ in $(seq 120); do
  [ "$(swarm node inspect -f '{{.Status.State}}' "$node")" = ready ] && swarm node ps --format '{{.CurrentState}}' "$node" | grep -q '^Running' || break
  sleep 0.5
done
choose_managers "$node"
