# Runs in the database's container. database.sh describes its arguments, input and exit codes.
IFS= read -r MYSQL_PWD && IFS= read -r literal || exit 1
export MYSQL_PWD
user=$1 client=$(command -v mariadb || echo mysql)
sql() { "$client" -u "$user" --default-character-set=utf8mb4 --binary-mode -NB "$@" 2>&1; }

if ! version=$(sql -e 'SELECT VERSION()'); then
  case $version in *'ERROR 1045'* | *'ERROR 1698'*) exit 2 ;; esac
  [ -d /var/lib/mysql/mysql ] && exit 1 || exit 3
fi
[ "$0" = set ] || exit 0

case $version in *MariaDB*) password="PASSWORD('$literal')" ;; *) password="'$literal'" ;; esac
# The official images make a second root, for the network.
others=''
[ "$user" != root ] || others=$(sql -e "SELECT QUOTE(host) FROM mysql.user WHERE user = 'root'
  AND host IN ('%', '${MARIADB_ROOT_HOST:-${MYSQL_ROOT_HOST:-%}}')" | grep "^'")
said=$({
  echo "SET sql_mode = 'NO_BACKSLASH_ESCAPES';"
  printf '%s\n' "$others" | while read -r host; do [ -z "$host" ] || printf 'SET PASSWORD FOR root@%s = %s;\n' "$host" "$password"; done
  printf 'SET PASSWORD = %s;\n' "$password"
} | sql) && exit 0
# The client also repeats the statement that failed.
printf '%s\n' "$said" | grep '^ERROR'
exit 1
