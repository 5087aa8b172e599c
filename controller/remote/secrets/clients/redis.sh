# Runs in the database's container. database.sh describes its arguments, input and exit codes.
IFS= read -r REDISCLI_AUTH || exit 1
export REDISCLI_AUTH
client=$(command -v redis-cli || echo valkey-cli) port=${2:-6379}
redis() { "$client" -p "$port" "$@"; }
case $(redis ping 2>&1) in *PONG*) ;; *NOAUTH* | *WRONGPASS*) exit 2 ;; *) exit 1 ;; esac
[ "$0" = set ] || exit 0

# Redis takes its password as it starts, so its next container makes the change. Behind a shell it would not hear that
# it is being stopped, and would lose what it has not saved.
[ -z "$(redis config get save | sed -n 2p)" ] || [ "$(redis save)" = OK ] || { echo 'Redis could not save its keys.'; exit 1; }
