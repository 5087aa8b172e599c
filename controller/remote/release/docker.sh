# Small steps on the containers of a deployment.
. ../lib/containers.sh
. ../lib/plan.sh

# use DEPLOYMENT: from here on, compose and the plan's variables are that deployment's.
use() { started=$1 && read_plan "./starts/$1/plan"; }
compose() { sh "starts/$started/compose" "$@"; }

# Stop is one signal to the whole job. It ends the docker command under way, so after this each gets a second try.
# shellcheck disable=SC2317 # These two take the place of the plain ones.
ignore_sigterm() {
  trap '' TERM
  docker() { command docker "$@" || command docker "$@"; }
  compose() { sh "starts/$started/compose" "$@" || sh "starts/$started/compose" "$@"; }
}

# among WORD WORD...: whether the first is one of the others.
among() { sought=$1 && shift && case " $* " in *" $sought "*) ;; *) return 1 ;; esac; }
image_of() { for pair in $own_images; do [ "${pair%%=*}" != "$1" ] || echo "${pair#*=}"; done; }
containers_of() { containers --filter "label=com.docker.compose.service=$1"; }
# other_webs DEPLOYMENT: the web containers of every other deployment.
other_webs() {
  containers -a --filter label=hallvi.start --format '{{.ID}} {{.Label "hallvi.start"}}' | awk -v kept="$1" '$2 != kept { print $1 }'
}

# Docker goes on with a stop whose client was ended, so put_back has to know which containers only seem to be running.
note_stopping() { echo "$*" >>"starts/$start/stopping" || true; }
stop() { [ $# = 0 ] || { note_stopping "$@"; docker stop "$@" >/dev/null; }; }
remove() { [ $# = 0 ] || docker rm -f "$@" >/dev/null; }
# With "restart: always", a stopped container would be back after a reboot.
stop_for_good() { restart_policy no "$@" && stop "$@"; }
# restart_policy POLICY CONTAINER...: Docker refuses to update a container that exits meanwhile, so this tries again.
restart_policy() {
  [ $# != 1 ] || return 0
  for _ in $(seq 10); do ! docker update --restart "$@" >/dev/null 2>&1 || return 0; sleep 0.2; done
  docker update --restart "$@" >/dev/null
}
