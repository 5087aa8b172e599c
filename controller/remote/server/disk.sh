: "${seconds:?}"
. ../lib/time-limit.sh
# Docker's data is often moved to a larger disk. The short limit leaves time for the other checks if Docker hangs.
data=$(within 3 docker info --format '{{.DockerRootDir}}' 2>/dev/null)
if [ -z "$data" ]; then
  echo 'Docker does not say where its data is.'
elif [ ! -e "$data" ] && [ -r /proc/self/mountinfo ]; then
  # It is in a folder that only root may enter, but the top of its disk may be open.
  data=$(awk -v folder="$data" "$(cat ./top-of-disk.awk)" /proc/self/mountinfo)
fi
within "$seconds" df -Pk "$HOME" "${data:-/var/lib/docker}"
