# A service that the plan's $spread lists runs as a Swarm service, one for each deployment that starts it. Compose only makes
# a container of it that is never started: its template, from which its environment is read and a drill makes its twin.
# If it answers visitors, a balancer stands for it on the proxy's network. These work in the stack's folder, where the
# file "on-swarm" says that Swarm may have something of the stack.
# shellcheck disable=SC2046,SC2086 # Ids and service names are split into words.
. ./stop.sh
. ./quorum.sh
. ./balancer.sh
. ./overlays.sh
. ../release/docker.sh

is_spread() { case " $spread" in *" $1="*) ;; *) return 1 ;; esac; }
spread_names() { for entry in $spread; do echo "${entry%=*}"; done; }
wanted_replicas() { for entry in $spread; do [ "${entry%=*}" != "$1" ] || echo "${entry#*=}"; done; }

# only NAME: the filter for a service of the deployment in use. Any but the web service may be an earlier one's.
only() { if [ "$1" = "$web" ]; then echo "--filter label=hallvi.start=$started"; else echo "--filter label=hallvi.service=$1"; fi; }

# start_replicas NAME: its template must exist.
start_replicas() (
  files=starts/$started/$1 namespace=$stack-${started%??????????}
  read -r key <"$files.key" && read -r IMAGE IMAGE_ID IMAGE_TAG IMAGE_LABEL <"$files.image" || exit 1
  set -- "$1" $(containers -a --filter "label=com.docker.compose.service=$1" $([ "$1" != "$web" ] || only "$1"))
  variables=$(docker inspect -f '{{json .Config.Env}}' "$2") || exit 1
  # The file is interpolated, and Swarm then reads each value as a Go template.
  export IMAGE IMAGE_ID IMAGE_TAG IMAGE_LABEL
  reply=$(printf '{"version":"3.9","services":{"%s":{"environment":%s%s}}}' "$key" "$variables" "$(prompt_health_check "$2")" | sed 's/[$]/$$/g; s/{{/{{`{{`}}/g' |
    swarm stack deploy --resolve-image never -c "$files.swarm.json" -c - "$namespace" 2>&1) || fail "Swarm did not take $1. $reply"
  echo "Starting $(wanted_replicas "$1") replicas of $1."
  start_balancer "$1" "${namespace}_$key"
)

# prompt_health_check TEMPLATE: Swarm sends a replica nothing until Docker has checked it, which is one interval after its
# start. So a long interval is cut to five seconds, with as many more retries, and a replica is given up no sooner.
prompt_health_check() {
  check=$(docker inspect -f '{{json (index .Config "Healthcheck")}}' "$1")
  case $check in *'"Test":["CMD'*) ;; *) return 0 ;; esac
  interval=$(printf '%s\n' "$check" | sed -n 's/.*"Interval":\([0-9]*\)[,}].*/\1/p')
  retries=$(printf '%s\n' "$check" | sed -n 's/.*"Retries":\([0-9]*\)[,}].*/\1/p')
  interval=$((${interval:-30000000000} / 1000000000))
  [ $interval -le 5 ] || printf ',"healthcheck":{"interval":"5s","retries":%s}' $(((interval * ${retries:-3} + 4) / 5))
}

# replicas_listen_within SECONDS NAME: as `listens_within` in release/health.sh, for those on every server.
replicas_listen_within() (
  template=$(containers -a --filter "label=com.docker.compose.service=$2" --filter label=hallvi.template | head -n 1)
  [ -n "$template" ] || exit 0
  ! docker inspect -f '{{json (index .Config "Healthcheck")}}' "$template" | grep -qF '"Test":["CMD' || exit 0
  ports=$(docker inspect -f '{{json (index .Config "ExposedPorts")}}' "$template" | tr '"' '\n' | sed 's,/tcp$,,' | grep -x '[0-9][0-9]*') || exit 0
  found=$(swarm_services --filter "label=hallvi.service=$2") && [ -n "$found" ] || exit 0
  attachment='{{with index .NetworksAttachments 0}}{{.Network.Spec.Name}} {{index .Addresses 0}}{{end}}'
  attached=$(swarm inspect --type task -f "$attachment" $(swarm service ps -q --filter desired-state=running $found)) || exit 0
  command docker run --rm --init --network "${attached%% *}" "$proxy_image" sh -c "$(cat ./await-ports.sh)" sh "$1" "$ports" \
    $(echo "$attached" | sed 's,.* ,,; s,/.*,,') >/dev/null 2>&1
)

# remove_replicas [NAME]: of every deployment. It returns once they have stopped.
remove_replicas() {
  [ -e on-swarm ] || return 0
  pause_replicas ${1:+--filter "label=hallvi.service=$1"} || fail "Swarm did not stop the replicas${1:+ of $1}. $lost_quorum"
  [ -z "$paused" ] || swarm service rm $paused >/dev/null
  remove $(balancers ${1:+--filter "label=hallvi.service=$1"})
}

# As `states` in release/health.sh gives them for containers.
replica_states() {
  replicas $(only "$1") | awk -v name="$1" -v wanted="$(wanted_replicas "$1")" '
    { print name, $4, $5, 0, $6 } END { if (NR < wanted) print name, "-", "pending", 0, 0 }'
}

# As `find_outdated` in release/services.sh lists containers.
running_replicas() {
  [ -e on-swarm ] && set -- $(swarm_services 2>/dev/null) && [ $# -gt 0 ] || return 0
  swarm service inspect -f '{{with .Spec.Labels}}{{index . "hallvi.service"}}={{index . "hallvi.config"}}={{index . "hallvi.image"}}{{end}}' "$@" | tr '\n' ' '
}

# Prints the first answer that is not healthy, or else the one that visitors get.
probe_spread_web() {
  addresses=$(replicas $(only "$web") | awk '$5 == "running" { print $11 }')
  set -- $addresses
  [ $# -ge "$(wanted_replicas "$web")" ] || { echo "$# of its $(wanted_replicas "$web") replicas run"; return 0; }
  for address; do
    answer=$(probe "$address" docker exec "$(balancers $(only "$web"))" sh)
    case $answer in 'HTTP '[$healthy]??) ;; *) echo "$answer"; return 0 ;; esac
  done
  probe "$alias" docker exec hallvi-proxy sh
}
