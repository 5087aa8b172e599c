# Signing in to the database $service as $user, with the client in its own container.
: "${service=}" "${engine=}" "${user=}"
. ../lib/containers.sh

# as_user try|set PASSWORD [NEW]: signs in, and with "set" changes the password. It gives 0 on success, 2 if the password
# was refused, 3 if that container holds no database, and otherwise 1.
# The client gets the action, the user and the container's address (for Redis, its port) as arguments. The passwords go
# on its input, a line each, where ps does not show them. The second has its quotes doubled for SQL.
as_user() (
  id=$(containers --filter "label=com.docker.compose.service=$service" | head -n 1)
  [ -n "$id" ] || exit 1
  address=$(docker inspect -f '{{range .NetworkSettings.Networks}}{{with .IPAddress}}{{.}} {{end}}{{end}}127.0.0.1' "$id")
  case $engine in
    postgres) client="$(cat ./clients/postgres.sh)" ;;
    mysql) client="$(cat ./clients/mysql.sh)" ;;
    redis) client="$(cat ./clients/redis.sh)"
      address=$(docker inspect -f '{{range .Args}} {{.}}{{end}}' "$id" | sed -n 's/.* --port \([0-9]*\).*/\1/p') ;;
  esac
  { printf '%s\n' "$2"; printf '%s\n' "${3-}" | sed "s/'/''/g"; } |
    command docker exec -i "$id" sh -c "$client" "$1" "$user" "${address%% *}"
)
