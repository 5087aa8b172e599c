# Starts the job unless its folder has been claimed before, then follows it. $secrets is quoted NAME=VALUE words.
: "${command?}" "${secrets?}" "${timeout_seconds:?}" "${grace_seconds:?}" "${again?}"
. ./folder.sh

if claim; then
  (
    cd "$job" && printf '%s\n' "$command" >./command && mkfifo alive control || exit 1
    exec 8<>alive 9<>control && : >launched && exec >/dev/null 2>&1 || exit 1
    # macOS has no setsid.
    if command -v setsid; then set -- setsid; else set -- perl -MPOSIX -e 'POSIX::setsid(); exec @ARGV'; fi
    set -- "$@" sh -c "$(cat ./supervisor.sh)" hallvi-job "$timeout_seconds" "$grace_seconds"
    # Last, since a secret may have the name of a variable above.
    [ -z "$secrets" ] || eval "export $secrets"
    "$@" &
  ) || { rm -rf "$job"; exit 1; }
fi
[ -z "$again" ] || : >"$job/fence"
. ./follow.sh
