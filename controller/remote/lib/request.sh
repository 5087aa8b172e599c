# In a container with busybox. Takes a URL, and the host and scheme that a visitor would use. It gives a closed port a
# moment to open.
for _ in $(seq 50); do
  reply=$(timeout 5 wget -S -Y off -O /dev/null --header "Host: $2" --header "X-Forwarded-Host: $2" \
    --header "X-Forwarded-Proto: $3" --header 'X-Forwarded-For: 127.0.0.1' "$1" 2>&1)
  case $reply in *HTTP/*) break ;; *refused*) sleep 0.02 ;; *) break ;; esac
done
echo "$reply"
