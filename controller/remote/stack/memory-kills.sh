# Prints the containers that were lately killed for memory. Docker forgets that on a restart, and its events do not.
: "${minutes:?}" "${seconds:?}"
. ../lib/time-limit.sh
within "$seconds" docker events --since "${minutes}m" --until 0s --filter event=oom --format '{{.Actor.ID}}'
