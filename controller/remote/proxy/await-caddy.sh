for _ in $(seq 200); do
  wget -q -Y off -O /dev/null http://127.0.0.1:2019/config/ 2>/dev/null && exit 0
  sleep 0.1
done
exit 1
