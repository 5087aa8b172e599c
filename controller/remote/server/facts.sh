# Changes nothing. Prints NAME=VALUE lines about the user, the system, Docker, the disk and memory.
. ../lib/snap.sh
. ../lib/time-limit.sh

export LC_ALL=C
echo "user=$(id -un)"
# shellcheck source=/dev/null
if [ -r /etc/os-release ]; then (. /etc/os-release; echo "system=$PRETTY_NAME $(uname -m)"; echo "distribution=$ID")
else echo "system=$(uname -srm)"
fi

if [ "$(id -u)" = 0 ]; then echo root=is-root
elif ! command -v sudo >/dev/null; then echo root=none
elif sudo -n true 2>/dev/null; then echo root=sudo
else echo root=sudo-needs-password
fi

data=/var/lib/docker
if docker_is_snap; then echo docker=snap
elif ! command -v docker >/dev/null; then echo docker=missing
else
  reply=$(within 15 docker version --format '@{{.Server.Version}}' 2>&1)
  case $?:$reply in
    0:*@*)
      echo "dockerVersion=${reply##*@}"
      data=$(within 15 docker info --format '{{.DockerRootDir}}' 2>/dev/null)
      if docker_is_snap "$data"; then echo docker=snap; else echo docker=ready; fi ;;
    *'permission denied'*) echo docker=no-access ;;
    *) echo docker=stopped ;;
  esac
  echo "composeVersion=$(docker compose version --short 2>/dev/null)"
  echo "buildxVersion=$(docker buildx version 2>/dev/null | awk '$1 ~ /buildx$/ { sub(/^v/, "", $2); print $2 }')"
fi

until [ -d "$data" ]; do data=$(dirname "$data"); done
df -Pk "$data" | awk 'NR == 2 { print "freeDiskKb=" $4 }'
if [ -r /proc/meminfo ]; then awk '/^MemTotal:/ { print "memoryKb=" $2 } /^SwapTotal:/ { print "swapKb=" $2 }' /proc/meminfo
else echo "memoryKb=$(($(sysctl -n hw.memsize) / 1024))"
fi
