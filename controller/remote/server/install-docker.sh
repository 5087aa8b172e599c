# Sets Docker up on Ubuntu or Debian, as root. One that is installed already is only started and opened to the user.
# The system's own packages come first, because its automatic security updates cover them.
: "${user:?}"
set -eu
export DEBIAN_FRONTEND=noninteractive LC_ALL=C
get() { apt-get install -y -q --no-install-recommends -o DPkg::Lock::Timeout=300 "$@"; }
# A new server may still be running its own first update.
refresh() { for _ in 1 2 3 4 5; do apt-get update -q && return 0; sleep 10; done; false; }
offered() { apt-cache policy "$1" | grep -Eq 'Candidate: ([2-9]|[1-9][0-9])'; }

if ! command -v docker >/dev/null; then
  refresh
  if offered docker-compose-v2; then
    get ca-certificates apparmor docker.io docker-buildx docker-compose-v2
  elif offered docker-compose; then
    get ca-certificates apparmor docker.io docker-cli docker-buildx docker-compose
  else
    # This system has no Compose 2 of its own, so Docker's repository is added.
    # shellcheck source=/dev/null
    . /etc/os-release
    from=https://download.docker.com/linux/$ID key=/etc/apt/keyrings/docker.asc
    get ca-certificates curl
    install -d -m 755 /etc/apt/keyrings
    curl -fsSL --retry 3 -o $key "$from/gpg"
    chmod 644 $key
    echo "deb [arch=$(dpkg --print-architecture) signed-by=$key] $from $VERSION_CODENAME stable" \
      >/etc/apt/sources.list.d/docker.list
    refresh
    get apparmor docker-ce docker-ce-cli containerd.io docker-buildx-plugin docker-compose-plugin
  fi
fi

[ "$user" = root ] || usermod -aG docker "$user"
if [ -d /run/systemd/system ]; then systemctl enable --now docker
else docker version >/dev/null 2>&1 || service docker start
fi
for _ in 1 2 3 4 5 6 7 8 9 10; do docker version >/dev/null 2>&1 && break; sleep 2; done
docker version --format 'Docker {{.Server.Version}}'
docker compose version
