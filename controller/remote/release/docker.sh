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
  compose() { sh "starts/$started/compose" "$@" || { settle_replacements; sh "starts/$started/compose" "$@"; }; }
}

# Compose makes a replacement under the name OLDID_NAME, removes the old container, and renames the new one. If it is cut
# off in between, its next run trips over the pair. So one of the two is kept: the old one, unless that is on its way out.
settle_replacements() {
  containers --filter status=created --format '{{.Names}}' | grep -E '^[0-9a-f]{12}_' | while read -r made; do
    case $(docker ps -a --filter "id=${made%%_*}" --format '{{.State}}' || echo unknown) in
      '' | dead | removing) remove "${made%%_*}" 2>/dev/null || true; docker rename "$made" "${made#*_}" || true ;;
      unknown) ;;
      *) remove "$made" || true ;;
    esac
  done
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
