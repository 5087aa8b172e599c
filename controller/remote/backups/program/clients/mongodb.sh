. ./secret.sh

user=$(secret MONGO_INITDB_ROOT_USERNAME) password=$(secret MONGO_INITDB_ROOT_PASSWORD)
# The tools take a password from a file, and from no variable.
signed_in() {
  [ -n "$user" ] || { "$@"; return $?; }
  "$@" --username "$user" --authenticationDatabase admin --config /dev/fd/3 3<<SETTINGS
password: '$(printf %s "$password" | sed "s/'/''/g")'
SETTINGS
}
case $0 in
  # The image's first start listens on the loopback address alone. Any answer will do, a refusal too.
  ready) answer=$(mongodump --uri "mongodb://$(hostname)/admin?serverSelectionTimeoutMS=1000&directConnection=true" -c none --archive=/dev/null 2>&1) ||
    echo "$answer" | grep -qiE 'unauthorized|authentication' ;;
  dump) signed_in mongodump --archive "$@" ;;
  password) printf %s "$password" ;;
  load) signed_in mongorestore --archive --stopOnError --bypassDocumentValidation "$@" ;;
esac
