# Prints a line for each server of the cluster: its node, its status, and whether it takes replicas. Swarm calls a server
# ready even while its containers cannot be reached, so each is also tried over the overlay, which may print "cut-off NODE".
: "${seconds:?}"
. ./relay.sh

stack='' relay_seconds=$seconds
swarm node ls --format '{{.ID}} {{.Status}} {{.Availability}} {{.ManagerStatus}}' || exit $?
self=$(swarm node inspect -f '{{.ID}}' self) || exit $?
for node in $(other_nodes); do
  { reach_node "$node" 0 2>/dev/null || echo "cut-off $node"; } &
done
wait
