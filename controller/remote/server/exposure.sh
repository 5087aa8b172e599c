# Changes nothing. Prints the server's addresses, listening sockets, published ports, public sites and attempts to get a certificate.
ip -o address show scope global 2>/dev/null | awk '{ sub("/.*", "", $4); print "address", $4 }'
cat /proc/net/tcp /proc/net/tcp6 2>/dev/null | awk '$4 == "0A" { print "socket", $2 }'
docker ps --format 'container {{.Names}} {{.Ports}}' 2>/dev/null
for caddy in hallvi-proxy hallvi-edge; do docker logs --tail 2000 $caddy 2>&1; done | grep '"tls.obtain"' | tail -n 100 | sed 's/^/log /'
for file in "$HOME"/.hallvi/proxy/*.public.site "$HOME"/.hallvi/proxy/*.tls.site; do
  [ ! -e "$file" ] || echo "site ${file##*/} $(sed -n '1{s/^# domains://; s/[,{]//g; p;}' "$file")"
done
for file in "$HOME"/.hallvi/proxy/*.login; do
  name=${file##*/}
  [ ! -e "$file" ] || echo "login ${name%.login} $(cut -d ' ' -f 1 "$file")"
done
