: "${seconds:?}"
. ../lib/time-limit.sh
# Docker's data is often moved to a larger disk. The short limit leaves time for the other checks if Docker hangs.
data=$(within 3 docker info --format '{{.DockerRootDir}}' 2>/dev/null)
within "$seconds" df -Pk "$HOME" "${data:-/var/lib/docker}"
