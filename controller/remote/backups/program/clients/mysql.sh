. ./secret.sh

program() { command -v "$1" || echo "$2"; }
client=$(program mariadb mysql) user=root
MYSQL_PWD=$(secret MARIADB_ROOT_PASSWORD) && [ -n "$MYSQL_PWD" ] || MYSQL_PWD=$(secret MYSQL_ROOT_PASSWORD)
if [ -n "$MARIADB_RANDOM_ROOT_PASSWORD$MYSQL_RANDOM_ROOT_PASSWORD$MARIADB_ROOT_PASSWORD_HASH" ]; then
  for from in MYSQL MARIADB; do [ -z "$(secret $from"_USER")" ] || user=$(secret $from"_USER") MYSQL_PWD=$(secret $from"_PASSWORD"); done
fi
export MYSQL_PWD
case $0 in
  ready) "$(program mariadb-admin mysqladmin)" -h 127.0.0.1 ping ;;
  dump) names=$("$client" -u "$user" -NBre 'SHOW DATABASES') || exit $?
    while IFS= read -r name; do
      case $name in mysql | sys | information_schema | performance_schema | '#mysql50#'*) ;; *) set -- "$@" "$name" ;; esac
    done <<NAMES
$names
NAMES
    [ $# -gt 0 ] || { echo '-- Dump completed'; exit 0; }
    dump=$(program mariadb-dump mysqldump)
    # shellcheck disable=SC2046 # One flag, or none.
    "$dump" -u "$user" $("$dump" --help | grep -q set-gtid-purged && echo --set-gtid-purged=OFF) --single-transaction --routines --events \
      --hex-blob --no-tablespaces --add-drop-database --skip-extended-insert --no-autocommit --max-allowed-packet=1G --databases "$@" ;;
  load) "$client" -u "$user" --max-allowed-packet=1G ;;
esac
