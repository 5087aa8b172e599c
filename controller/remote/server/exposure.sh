# Changes nothing. Prints the server's addresses, listening sockets, published ports and attempts to get a certificate.
ip -o address show scope global 2>/dev/null | awk '{ sub("/.*", "", $4); print "address", $4 }'
cat /proc/net/tcp /proc/net/tcp6 2>/dev/null | awk '$4 == "0A" { print "socket", $2 }'
docker ps --format 'container {{.Names}} {{.Ports}}' 2>/dev/null
docker logs --tail 2000 hallvi-proxy 2>&1 | grep '"tls.obtain"' | tail -n 100 | sed 's/^/log /'
