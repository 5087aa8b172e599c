# In a container with busybox. Takes a URL, and gives a closed port a moment to open.
for _ in $(seq 20); do
  reply=$(timeout 5 wget -S -Y off -O /dev/null --header "Host: 127.0.0.1" "$1" 2>&1)
  case $reply in *HTTP/*) break ;; *refused*) sleep 0.05 ;; *) break ;; esac
done
echo "$reply"
