. ./secret.sh

user=$(secret POSTGRES_USER)
PGUSER=${user:-postgres} PGPASSWORD=$(secret POSTGRES_PASSWORD)
export PGUSER PGPASSWORD
case $0 in
  ready) pg_isready -q -h 127.0.0.1 ;;
  dump) pg_dumpall -w ;;
  password) printf %s "$PGPASSWORD" ;;
  # The image has made that one role already. With an argument, the role keeps the password that the image gave it.
  load) role="ROLE \"\{0,1\}$PGUSER\"\{0,1\}"
    [ -z "$1" ] || keep="/^ALTER $role WITH /s/ PASSWORD '[^']*'//;"
    sed -e "1,/^-- Databases/{/^CREATE $role;\$/d;$keep}" | psql -X -w -q -v ON_ERROR_STOP=1 -d postgres ;;
esac
