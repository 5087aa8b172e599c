# Starting the services that a deployment changes, and no others.
# shellcheck disable=SC2046,SC2086 # Container ids and service names are split into words.
. ./web-port.sh

# It starts what check_data found outdated, so that no container is replaced unchecked.
start_services() {
  # Only the built image can say whether it has volumes.
  ! grep -qF "volume$tab$web$tab" "starts/$start/layout" || in_place=yes
  read_web_port
  find_changed_files
  find_new_folders
  ! web_files_change || in_place=yes
  replaces_needed=''
  for name in $outdated; do
    among "$name" $needed || continue
    among "$name" $own || patient=yes
    note_if_silent "$name"
    case $running in *" $name="*) replaces_needed=yes ;; esac
  done
  [ -z "$replaces_needed" ] || hold_requests
  if [ -n "$in_place" ] && [ -s "starts/$start/changed" ]; then
    if [ -z "$outdated" ] && can_make_web_ahead && has_shared_paths; then make_web_ahead; fi
    hold_requests
  fi
  touched=yes
  [ -z "${rotates-}" ] || change_passwords # See secrets/rotate.sh.
  [ -z "$previous" ] || make_way "$previous"
  share_files
  give_new_folders
  first='' second=''
  for name in $outdated; do if among "$name" $later; then second="$second $name"; else first="$first $name"; fi; done
  recreate $first
  await_services $first
  await_listening $first
  [ -z "${rotates-}" ] || confirm_passwords
}

# Sets $outdated to the services that are not running as this deployment describes them.
find_outdated() {
  running='' outdated=''
  [ -n "$services" ] || return 0
  ids=$(containers)
  [ -z "$ids" ] || running=" $(docker inspect -f '{{index .Config.Labels "com.docker.compose.service"}}={{index .Config.Labels "hallvi.config"}}={{.Image}}' $ids | tr '\n' ' ')"
  running="$running $(running_replicas)"
  for entry in $services; do
    name=${entry%=*} wanted=" $entry="
    if among "$name" $jobs; then [ "$kind" = deploy ] || continue
    elif has_moved "$name"; then :
    elif ! among "$name" $own; then
      case $running in *"$wanted"*) [ "$kind" = restart ] && { is_spread "$name" || is_unwell "$name"; } || continue ;; esac
    elif [ "$kind" != restart ]; then
      case $running in *"$wanted$(docker image inspect -f '{{.Id}}' "$(image_of "$name")") "*) continue ;; esac
    fi
    outdated="$outdated $name"
  done
  # A sidecar is tied to one run of its carrier. Those of the web service are replaced with it, by replace_web.
  for entry in $sidecars; do
    among "${entry#*=}" $web $outdated || continue
    echo "${entry%=*}" >>"starts/$start/moved"
    among "${entry%=*}" $outdated || outdated="$outdated ${entry%=*}"
  done
}

web_sidecars() { for entry in $sidecars; do [ "${entry#*=}" != "$web" ] || echo "${entry%=*}"; done; }

# A volume's name is no part of a fingerprint. This also holds while the deployment is being undone.
has_moved() { grep -qsxF "$1" "starts/$start/moved"; }

# is_as_wanted NAME CONTAINER: whether a new container would be the same as this one, but for the files in it.
is_as_wanted() {
  ! has_moved "$1" && ! among "$1" $jobs || return 1
  made=$(docker inspect -f '{{index .Config.Labels "hallvi.start"}} {{index .Config.Labels "hallvi.config"}} {{.Image}}' "$2") || return 1
  [ "$1" != "$web" ] || { [ "${made%% *}" = "$started" ]; return $?; }
  made=${made#* }
  among "$1=${made% *}" $services || return 1
  ! among "$1" $own || [ "${made#* }" = "$(docker image inspect -f '{{.Id}}' "$(image_of "$1")")" ]
}

# Gives each service a new container. One that is as wanted and has data of its own is only restarted.
recreate() {
  renewed=''
  hold_endpoints_of "$@"
  for each; do remove_replicas "$each"; done
  for each; do is_spread "$each" || among "$each=$web" $sidecars || restart_for_its_data "$each" || renewed="$renewed $each"; done
  for each in $renewed; do note_stopping $(containers_of "$each"); done
  [ -z "$renewed" ] || compose_up --force-recreate $renewed
  # While things are put back a failure does not end the job, so the replicas are still replaced.
  recreated=$?
  for each; do ! is_spread "$each" || replace_replicas "$each"; done
  return $recreated
}

# compose_up RECREATION WORD...: a container joins the overlays before it starts, since some look names up only then.
compose_up() {
  [ -n "$spread" ] || { compose up -d --no-build --no-deps "$@"; return $?; }
  compose up --no-start --no-build --no-deps "$@" && shift && join_overlays && compose up -d --no-build --no-deps --no-recreate "$@"
}

restart_for_its_data() {
  for existing in $(containers -a --filter "label=com.docker.compose.service=$1"); do
    is_as_wanted "$1" "$existing" && [ -n "$(unkept_data "$existing" || echo unknown)" ] || continue
    echo "Restarting $1 in the container that it has, which holds data."
    docker restart $(for twin in $(containers -a --filter "label=com.docker.compose.service=$1"); do ! is_as_wanted "$1" "$twin" || echo "$twin"; done) >/dev/null || fail "The container of $1 did not start."
    return 0
  done
  return 1
}

# Docker lists a container as running while it is unhealthy, paused, or between two crashes.
is_unwell() {
  containers --filter "label=com.docker.compose.service=$1" --format '{{.ID}} {{.Status}}' | while read -r id status; do
    case $status in
      Restarting* | *unhealthy* | *Paused*) echo "$id" ;;
      Up*second*) [ "$(docker inspect -f '{{.RestartCount}}' "$id")" -lt 3 ] || echo "$id" ;;
    esac
  done | grep -q .
}

# make_way DEPLOYMENT: stops each of its services whose writable mount or port passes to a different service in this one.
make_way() {
  theirs=$(read_plan "./starts/$1/plan" && echo "$holdings")
  for resource in $holdings; do
    ! among "$resource" $theirs || continue
    for other in $theirs; do
      name=${other%=*}
      [ -n "$name" ] && [ "${other#*=}" = "${resource#*=}" ] && is_dropped "$name" || continue
      hold_requests
      stop_for_good $(containers_of "$name")
    done
  done
}

is_dropped() { case " $web= $services" in *" $1="*) return 1 ;; esac; }

start_web() {
  if is_spread "$web"; then add_web --no-start; start_replicas "$web"
  elif [ -z "$in_place" ]; then add_web -d
  elif can_make_web_ahead; then swap_web
  else
    hold_requests
    replace_web
    disable_restart
  fi
}

# add_web FLAG: makes the new web containers beside the old ones, which it leaves in $old_web.
add_web() {
  remove $(other_webs "$previous")
  # Compose would start the template of a release that runs on Swarm.
  [ "$1" != -d ] || [ ! -e on-swarm ] || remove $(containers -a --filter label=hallvi.start --filter label=hallvi.template)
  old_web=$(containers -a --filter "label=com.docker.compose.service=$web")
  set -- "$1" $old_web
  set -- "$1" --no-recreate --scale "$web=$(($# - 1 + replicas))" "$web"
  if [ "$1" = -d ]; then shift; compose_up "$@"; else compose up --no-build --no-deps "$@"; fi
}

can_make_web_ahead() { [ -n "$previous" ] && [ -n "$made_ahead" ]; }

make_web_ahead() {
  touched=yes
  add_web --no-start
  disable_restart
  running_web=$(containers --filter label=hallvi.start)
}

# Visitors wait only while the old container stops and the new one starts.
swap_web() {
  [ -n "$policy" ] || make_web_ahead
  join_overlays
  hold_requests
  replaced=yes
  stop $running_web
  docker start $new_web >/dev/null
  remove $old_web
}

replace_web() {
  replaced=yes
  stop $(containers --filter label=hallvi.start) $(for each in $(web_sidecars); do containers_of "$each"; done)
  remove_replicas "$web"
  ! is_spread "$web" || { replace_replicas "$web"; return $?; }
  restart_for_its_data "$web" || compose_up --force-recreate --scale "$web=$replicas" "$web"
  set -- $(web_sidecars)
  [ $# = 0 ] || compose up -d --no-build --no-deps --force-recreate "$@"
}

# The new web container has the real data, so a reboot must not start it until it has been found healthy.
disable_restart() {
  new_web=$(containers -a --filter "label=hallvi.start=$start")
  policy=$(docker inspect -f '{{with .HostConfig.RestartPolicy}}{{or .Name "no"}}:{{.MaximumRetryCount}}{{end}}' $new_web | head -n 1)
  restart_policy no $new_web
}

enable_restart() { [ -z "$policy" ] || restart_policy "$policy" $new_web; }

start_later_services() {
  recreate $second
  await_steady $first $second
}
