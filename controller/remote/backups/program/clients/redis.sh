. ./secret.sh

client=$(command -v redis-cli || echo valkey-cli)
# A password that is not asked for is an error too.
password=${REDISCLI_AUTH:-$(secret REDIS_PASSWORD)}
unset REDISCLI_AUTH
case $("$client" ping 2>&1) in *NOAUTH*) export REDISCLI_AUTH="$password" ;; esac
case $0 in
  ready) "$client" ping 2>&1 | grep -qE 'PONG|AUTH' ;;
  dump) file=$(mktemp -p /tmp 2>/dev/null || mktemp -p .) || exit $?
    "$client" --rdb "$file" >&2 && cat "$file"
    code=$? && rm -f "$file" && exit $code ;;
  setting) "$client" config get "$1" | tail -n 1 ;;
  keys) "$client" info keyspace ;;
esac
