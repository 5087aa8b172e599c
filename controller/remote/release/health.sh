# Judging containers. Each is judged by itself, so that a one-shot service that has finished is a success.
# shellcheck disable=SC2086 # Container ids, service names and a line of states are split into words.
. ../lib/probe.sh

# states FILTER...: a line for each container, with its service, id, status, exit code, restarts and health.
states() {
  ids=$(containers -a "$@")
  [ -z "$ids" ] || docker inspect -f '{{index .Config.Labels "com.docker.compose.service"}} {{.Id}} {{.State.Status}} {{.State.ExitCode}} {{.RestartCount}} {{with index .State "Health"}}{{.Status}}{{end}}' $ids
}

fail_service() {
  echo "The end of the log of $service:"
  docker logs --tail 40 "$id" 2>&1 || true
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

# Takes a line of states. Fails the deployment, or sets $awaited to what is still missing.
judge() {
  service=$1 id=$2 awaited=''
  [ "$5" -lt 3 ] || [ -n "$patient" ] || fail_service 'keeps exiting and being started again.'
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

# Waits a moment, or fails once the time is up. A one-shot service may take as long as it needs.
pause() {
  [ "$awaited" != job ] || deadline=$(($(date +%s) + health_seconds))
  [ "$(date +%s)" -lt "$deadline" ] || fail_service "was not healthy after $health_seconds s: $awaited."
  sleep 0.1
}

await_services() {
  observed=''
  for name; do
    deadline=$(($(date +%s) + health_seconds))
    while state=$(states --filter "label=com.docker.compose.service=$name" | head -n 1); [ -n "$state" ]; do
      judge $state
      [ -n "$awaited" ] || break
      pause
    done
    observed="$observed $(echo "$state" | cut -d ' ' -f 3,5)"
  done
}

# Without a health check, an open port is the only sign that a service is ready.
await_listening() {
  for name; do
    among "$name" $needed || continue
    if grep -qsxF "$name" "starts/$start/silent"; then seconds=15; else seconds=$health_seconds; fi
    for id in $(containers_of "$name"); do
      ! listens_within "$seconds" || continue
      service=$name
      [ -n "$patient" ] || [ "$(docker inspect -f '{{.RestartCount}}' "$id")" = 0 ] || fail_service 'exits before it opens its port.'
    done
  done
}

# Some services expose a port and never open it. The container that is about to be replaced shows which.
# It is noted in a file, since a recovery after a power cut has no such container to ask.
note_if_silent() {
  for id in $(containers_of "$1"); do listens_within 2 || echo "$1" >>"starts/$start/silent"; done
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
  deadline=$(($(date +%s) + health_seconds))
  while :; do
    answer=$(probe "$alias" docker exec hallvi-proxy sh)
    state=$(states --filter "label=hallvi.start=$started")
    [ -n "$state" ] || fail "The container of $web is gone."
    judge $state
    case $answer in
      'HTTP '[$healthy]??) [ -n "$awaited" ] || break ;;
      HTTP*) awaited="$health_path answers $answer" ;;
      *) awaited="nothing answers on port $port ($answer). It must listen on 0.0.0.0, on the recipe's port" ;;
    esac
    pause
  done
  echo "$web answers $health_path with $answer."
}
