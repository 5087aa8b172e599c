# Judging containers. Each is judged by itself, so that a one-shot service that has finished is a success.
# shellcheck disable=SC2086 # Container ids, service names and a line of states are split into words.
. ../lib/probe.sh
. ../swarm/spread.sh

# states FILTER: a line for each container or replica, with its service, id, status, exit code, restarts and health.
states() {
  case $1 in label=hallvi.start=*) judged=$web ;; *) judged=${1##*=} ;; esac
  ! is_spread "$judged" || { replica_states "$judged"; return $?; }
  ids=$(containers -a --filter "$1")
  [ -z "$ids" ] || docker inspect -f '{{index .Config.Labels "com.docker.compose.service"}} {{.Id}} {{.State.Status}} {{.State.ExitCode}} {{.RestartCount}} {{with index .State "Health"}}{{.Status}}{{end}}' $ids
}

fail_service() {
  echo "The end of the log of $service:"
  if is_spread "$service"; then replica_log "$id"; else docker logs --tail 40 "$id" 2>&1; fi || true
  fail "$service $*"
}

# Runs the container's own health check now, since Docker may not for half a minute.
passes_own_check() (
  eval "set -- $(docker inspect -f "{{range .Config.Healthcheck.Test}}'{{join (split . \"'\") \"'\\\\''\"}}' {{end}}" "$id")"
  if [ "$1" = CMD-SHELL ]; then set -- sh -c "$2"; else shift; fi
  exec >/dev/null 2>&1
  command docker exec "$id" "$@" &
  check=$!
  for _ in $(seq 100); do kill -0 $check || { wait $check; exit $?; }; sleep 0.1; done
  kill -KILL $check
  exit 1
)

# While a database starts, what needs it may crash. The database itself has no such excuse.
may_crash() { [ -n "$patient" ] && ! among "$1=backing" $roles; }

refuse_crashing_databases() (
  for name in $first; do ! among "$name=backing" $roles || judge_all "label=com.docker.compose.service=$name"; done
)

# judge_all FILTER: judges containers up to the first that is still awaited. Their lines of states are left in $state.
judge_all() {
  state=$(states "$1") awaited=''
  while [ -z "$awaited" ] && read -r line <&9 && [ -n "$line" ]; do judge $line; done 9<<STATES
$state
STATES
}

# Takes a line of states. Fails the deployment, or sets $awaited to what is still missing.
judge() {
  service=$1 id=$2 awaited=''
  [ "$5" -lt 3 ] || may_crash "$1" || fail_service 'keeps exiting and being started again.'
  # Its restart policy is off for now, so Docker will not start it again.
  if [ "$1/$3" = "$web/exited" ] && [ -n "$policy" ] && [ -n "$patient" ]; then
    awaited="it exited with code $4"
    sleep 1
    docker start "$id" >/dev/null
    return $?
  fi
  case $3/$6 in
    exited/*) [ "$4" = 0 ] && [ "$1" != "$web" ] || fail_service "exited with code $4." ;;
    running/*) if among "$1" $jobs; then awaited=job
      elif [ -n "$6" ] && [ "$6" != healthy ] && ! passes_own_check; then awaited='its own health check fails'
      fi ;;
    *) awaited="it is $3" ;;
  esac
}

allow_time() { allowed=$health_seconds deadline=$(($(date +%s) + health_seconds)); }

# Waits a moment, or fails once the time is up. A one-shot service may take as long as it needs.
pause() {
  [ "$awaited" != job ] || allow_time
  [ "$(date +%s)" -lt "$deadline" ] || allow_start_period ||
    fail_service "was not healthy after $allowed s: $awaited. If it is only slow to start, raise healthSeconds in the recipe."
  sleep 0.1
}

# The plan file keeps the longer time, since a restore or a drill has to wait as long.
allow_start_period() {
  [ -n "$allows_start_period" ] && [ "$allowed" = "$health_seconds" ] || return 1
  ! is_spread "$service" && checked=$id || checked=$(containers -a --filter "label=com.docker.compose.service=$service" | head -n 1)
  period=$(docker inspect -f '{{json (index .Config "Healthcheck")}}' "$checked" | sed -n 's/.*"StartPeriod":\([0-9]*\)[0-9]\{9\}[,}].*/\1/p')
  [ "${period:-0}" -gt 0 ] || return 1
  echo "Waiting longer for $service, whose health check has a start period of $period s."
  allowed=$((allowed + period)) deadline=$((deadline + period))
  echo "[ \$health_seconds -gt $allowed ] || health_seconds=$allowed" >>"starts/$started/plan"
}

await_services() {
  observed=''
  for name; do
    allow_time
    while judge_all "label=com.docker.compose.service=$name"; [ -n "$awaited" ]; do pause; done
    observed="$observed $(echo "$state" | cut -d ' ' -f 3,5)"
  done
}

# Without a health check, an open port is the only sign that a service is ready.
await_listening() {
  for name; do
    among "$name" $needed || continue
    if grep -qsxF "$name" "starts/$start/silent"; then listen_seconds=15; else listen_seconds=$health_seconds; fi
    ! is_spread "$name" || replicas_listen_within "$listen_seconds" "$name" || refuse_crashing_databases
    for id in $(containers_of "$name"); do
      ! listens_within "$listen_seconds" || continue
      service=$name
      refuse_crashing_databases
      [ -n "$patient" ] || [ "$(docker inspect -f '{{.RestartCount}}' "$id")" = 0 ] || fail_service 'exits before it opens its port.'
    done
  done
}

# Some services expose a port and never open it. The container that is about to be replaced shows which.
# It is noted in a file, since a recovery after a power cut has no such container to ask.
note_if_silent() {
  for id in $(containers_of "$1"); do listens_within 2 || echo "$1" >>"starts/$start/silent"; done
  [ ! -e on-swarm ] || replicas_listen_within 2 "$1" || echo "$1" >>"starts/$start/silent"
}

listens_within() {
  [ -n "$(docker inspect -f '{{if and (index .Config "ExposedPorts") (not (index .State "Health"))}}yes{{end}}' "$id")" ] || return 0
  command docker run --rm --init --network "container:$id" "$proxy_image" sh -c "$(cat ./await-port.sh)" sh "$1" >/dev/null 2>&1
}

# A service that crashes soon after it starts seems well at first, so two inspections in a row must agree.
await_steady() {
  for _ in $(seq "$health_seconds"); do
    before=$observed
    await_services "$@"
    [ "$observed" != "$before" ] || return 0
    sleep 1
  done
  fail "One of these services keeps exiting and being started again: $*"
}

await_web() {
  [ -z "$no_http" ] || { await_main_service; return $?; }
  allow_time
  while :; do
    answer=$(probe_replicas)
    judge_all "label=hallvi.start=$started"
    [ -n "$state" ] || fail "The container of $web is gone."
    case $answer in
      'HTTP '[$healthy]??) [ -n "$awaited" ] || break ;;
      'HTTP 400' | 'HTTP 421') awaited="$health_path answers $answer. If it refuses the Host $health_host, set host in the recipe" ;;
      HTTP*) awaited="$health_path answers $answer" ;;
      *'replicas run') awaited="$answer. A replica does not run until Swarm has started it and it passes its own health check" ;;
      *) awaited="nothing answers on port $port ($answer). It must listen on 0.0.0.0, on the recipe's port" ;;
    esac
    refuse_crashing_databases
    pause
  done
  echo "$web answers $health_path with $answer."
}

# Prints the first answer that is not healthy, or else the last.
probe_replicas() {
  ! is_spread "$web" || { probe_spread_web; return 0; }
  [ "$replicas" != 1 ] || { probe "$alias" docker exec hallvi-proxy sh; return 0; }
  # A container's short id is one of its names on the network.
  for replica in $(containers -a --filter "label=hallvi.start=$started"); do
    answer=$(probe "$replica" docker exec hallvi-proxy sh)
    case $answer in 'HTTP '[$healthy]??) ;; *) break ;; esac
  done
  echo "$answer"
}

# With no HTTP to ask, it must pass its own health check and stay up for a while.
await_main_service() {
  allow_time
  steady_since='' before=''
  while :; do
    judge_all "label=hallvi.start=$started"
    [ -n "$state" ] || fail "The container of $web is gone."
    if [ -n "$awaited" ] || [ "$state" != "$before" ]; then steady_since=$(date +%s) before=$state; fi
    [ $(($(date +%s) - steady_since)) -lt 5 ] || break
    refuse_crashing_databases
    if [ -n "$awaited" ]; then pause; else sleep 0.5; fi
  done
  echo "$web stays up."
}
