# In another container's network. Takes a number of seconds. The interface goes when that container exits.
end=$(($(date +%s) + $1))
while [ "$(date +%s)" -lt $end ] && grep -q eth /proc/net/dev; do
  ! netstat -ltun | grep -v " 127[.]" | grep -q ":[0-9]" || exit 0
  sleep 0.1
done
exit 1
