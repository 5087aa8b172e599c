# Docker gives each network a large subnet, and runs out after about 30. These get a /24 each.

# create_network NAME [OPTION...]: makes the network unless it is there. The options are those of `docker network create`.
# Its subnet is clear of the server's routes, of Docker's networks, and of $reserved_subnets if that is set. A failure is
# explained on standard error.
create_network() (
  name=$1 && shift
  ! command docker network inspect "$name" >/dev/null 2>&1 || exit 0
  for subnet in $(free_subnets); do
    reply=$(docker network create --subnet "$subnet" "$@" "$name" 2>&1) && exit 0
    # Docker never gives one subnet twice, so whoever loses a race for it takes the next.
    case $reply in
      *overlap*) ;;
      *'already exists'*) exit 0 ;;
      *) echo "The network $name could not be made. $reply" >&2; exit 1 ;;
    esac
  done
  echo "The server has no free private subnet for the network $name. Remove unused networks with 'docker network prune', or give Docker a free range as default-address-pools in daemon.json." >&2
  exit 1
)

# The pools that the server's owner gave Docker come first. Then comes a part of 172.16.0.0/12 that Docker leaves alone
# by default, since applications and firewalls often trust that block as Docker's. All of them are private addresses,
# which is how frameworks recognise a proxy.
free_subnets() {
  pools=$(docker info -f '{{range .DefaultAddressPools}}{{.Base}} {{end}}' 2>/dev/null) || pools=''
  addresses_in_use 2>/dev/null | awk -v ranges="$pools 172.16.64.0/18 172.16.128.0/18 10.213.0.0/16 172.24.0.0/13 192.168.128.0/17" \
    "$(cat ./free-subnets.awk)"
}

addresses_in_use() {
  # shellcheck disable=SC2046 # Network ids are split into words.
  command docker network inspect -f '{{range .IPAM.Config}}{{.Subnet}} {{end}}' $(docker network ls -q) || true
  # These two may lie behind the default route.
  echo "${SSH_CONNECTION-}" | cut -d ' ' -f 1
  grep -h '^nameserver' /etc/resolv.conf /run/systemd/resolve/resolv.conf || true
  echo "${reserved_subnets-}"
  PATH=$PATH:/usr/sbin:/sbin
  # A VPN often keeps its routes in a table of its own. macOS has no ip.
  if routes=$(ip -4 route show table all); then echo "$routes" | grep -oE '[0-9]+(\.[0-9]+){3}(/[0-9]+)?'
  else netstat -rn -f inet | cut -d ' ' -f 1
  fi
}
