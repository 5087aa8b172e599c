# How a deployment's job ends: the server is brought in line with the file "current", and tidied.
# shellcheck disable=SC2046,SC2086 # Container ids and service names are split into words.

finalize() {
  ignore_sigterm
  trap - EXIT
  set +e
  if [ "$(cat current 2>/dev/null)" = "$start" ]; then
    remove_migration
    take_effect
    ending='done' result=0
    step 'Remove what it replaced'
    retire
  else
    result=1
    step 'Put things back' "$ending"
    if (put_back); then ending='done'; else ending=failed; fi
  fi
  [ -z "${cut_off-}" ] || await_recovered >/dev/null 2>&1
  note_unnamed_volumes
  tidy
  rm -f "starts/$start/unfinished"
  # While a recovery runs, the files of the next deployment may be arriving.
  if [ -n "${cut_off-}" ]; then remove_unused_files "releases/$release" "starts/$start"; else remove_unused_files releases/* starts/*; fi
  remove_unused_secret_files
  [ -n "${replaces-}" ] || retire_resident
  step '' "$ending"
  exit $result
}

take_effect() {
  send_traffic
  [ ! -e downtime/down ] || end_downtime
  hand_over_to_resident
  { cat good 2>/dev/null; echo "$release"; } | sort -nu | tail -n "$kept_releases" >good.new && mv good.new good
  put compose "$(cat ./current-compose.sh)" && chmod +x compose
}

remove_migration() { docker rm -f "$stack-migration" >/dev/null 2>&1; }

put_back() {
  clear_scratch "$start"
  settle_replacements
  [ ! -e "starts/$start/filled" ] || { remove_migration; put_back_filled; return 0; }
  [ ! -e downtime/down ] || { put_back_stopped; return $?; }
  [ -n "$touched$held" ] || return 0
  remove_migration
  [ ! -e "starts/$start/adopted" ] || { restart_old_project; return $?; }
  [ -n "$previous" ] || { remove_replicas; stop_for_good $(containers); return $?; }
  for name in $jobs; do stop $(containers_of "$name"); done
  stop $(for id in $(containers); do ! grep -qsw "$id" "starts/$start/stopping" || echo "$id"; done)
  [ -n "$(all_containers --filter "label=hallvi.start=$previous")" ] || [ -z "$held" ] || replaced=yes
  if [ -n "$replaced" ]; then stop $(containers --filter label=hallvi.start); else remove $(other_webs "$previous"); fi
  use "$previous"
  kind=rollback patient=yes policy='' first=''
  (restart_previous)
  restarted=$?
  # Even an unhealthy container answers sooner than a held request would be.
  send_traffic
  retire
  return $restarted
}

restart_previous() {
  make_way "$start"
  (find_changed_files && share_files)
  [ -z "${rotates-}" ] || restore_passwords
  find_outdated
  recreate $outdated
  all_started=$?
  await_listening $outdated
  # New replicas have new addresses, which a web service such as nginx looks up only as it starts.
  for name in $outdated; do [ -z "$held" ] || ! is_spread "$name" || ! among "$name" $needed || replaced=yes; done
  [ -z "$replaced" ] || replace_web
  keep_web_template
  join_overlays
  [ -z "$held" ] || await_web
  await_endpoints
  return $all_started
}

# Takes away what the deployment in use has replaced.
retire() {
  remove_other_upstreams
  remove_old_project
  set -- $(other_webs "$started")
  drain 30 "$@"
  stop "$@"
  remove "$@"
  retire_replicas "$(cat good 2>/dev/null)"
  # A service that the release no longer has keeps its container, and so its unnamed volumes.
  stop_for_good $(containers --format '{{.ID}} {{.Label "com.docker.compose.service"}}' | while read -r id name; do
    ! is_dropped "$name" || echo "$id"
  done)
  # What is still running by now is no one-shot service, and must come back after a reboot.
  restart_policy unless-stopped $(for name in $unproven; do containers_of "$name"; crashed_containers_of "$name"; done)
}

# If one of these has to be made again and then crashes, it would otherwise pass for a one-shot service that failed.
note_long_running() {
  for name in $unproven; do [ -z "$(containers_of "$name")" ] || echo "$name"; done >"starts/$start/long-running"
}

crashed_containers_of() {
  grep -qsxF "$1" "starts/$started/long-running" || return 0
  states "label=com.docker.compose.service=$1" | awk '$3 == "exited" && $4 != 0 { print $2 }'
}

tidy() {
  for each in $(docker images --format '{{.Repository}}:{{.Tag}}' "$images/*"); do
    grep -qsx "${each##*:}" good || command docker rmi "$each" >/dev/null 2>&1
  done
  remove_pinned_images
  remove_built_volumes
  remove_unfinished_volume
  remove_unused_networks
  [ -e current ] || remove_proxy_network
  [ "$kind" != deploy ] || docker builder prune -f --keep-storage 5GB >/dev/null 2>&1
}

remove_unused_files() {
  for each; do
    case $each in
      "starts/$(cat current 2>/dev/null)") ;;
      starts/*) [ -e "$each/unfinished" ] || is_guards_rollback "${each#*/}" || rm -rf "$each" ;;
      releases/*[!0-9]*) ;;
      *) grep -qsx "${each#*/}" good || rm -rf "$each" ;;
    esac
  done
}
