: "${id:?}"
jobs=${HOME:?}/.hallvi/jobs
job=$jobs/$id
# A full disk is when commands are needed most, so a job then lives in memory.
spare=/dev/shm/hallvi-job-$id
# shellcheck disable=SC3067 # Every shell that we run under has -O.
is_ours() { [ -O "$1" ]; }
! is_ours "$spare" || job=$spare

# Succeeds for one caller only, ever.
claim() {
  [ ! -d "$job" ] || return 1
  if reason=$(umask 077; export LC_ALL=C; exec 2>&1; [ -d "$jobs" ] || mkdir -p "$jobs" || exit 1; mkdir "$job"); then
    echo 2>/dev/null >"$job/group" && return 0
    rm -rf "$job"
    reason='No space left on device'
  elif [ -d "$job" ]; then return 1
  fi
  case $reason in *space* | *quota*)
    job=$spare
    mkdir -m 700 "$job" 2>/dev/null && return 0
    ! is_ours "$job" || return 1
  esac
  echo "$reason" >&2
  exit 1
}

ask_to_stop() { [ ! -p "$job/control" ] || echo stop 1<>"$job/control"; }
