. ./secret.sh

client=$(command -v redis-cli || echo valkey-cli)
# Prints each password that the server may have been given: as an argument, in a settings file, or in a variable.
passwords() {
  printf '%s\n' "$SERVER_ARGUMENTS" | sed -n '/^--requirepass$/{n;p;}'
  {
    printf '%s\n' "$SERVER_ARGUMENTS" "$REDIS_ARGS" "$VALKEY_EXTRA_FLAGS"
    printf '%s\n' "$SERVER_ARGUMENTS" | tr ' ' '\n' | grep '\.conf$' | while IFS= read -r file; do
      cat "$file"
      sed -n 's/^include  *"\{0,1\}\([^"]*\)"\{0,1\}/\1/p' "$file" | while IFS= read -r included; do cat "$included"; done
    done
  } 2>/dev/null | tr -d '\r' | sed -nE -e '/^[[:space:]]*#/d' -e 's/^user default .*>([^ ]+).*/\1/p' -e 's/.*requirepass[[:space:]]+//' -e 't unquote' -e d -e :unquote \
    -e 's/^"(([^"\\]|\\.)*)".*/\1/' -e 't unescape' -e "s/^'([^']*)'.*/\1/p" -e t -e 's/[[:space:]].*//' -e :unescape -e 's/\\(["\\])/\1/g' -e p |
    while IFS= read -r word; do
      printf '%s\n' "$word"
      case $word in '$'*) secret "$(printf %s "$word" | tr -cd A-Za-z0-9_)"; echo ;; esac
    done
  for name in REDIS_PASSWORD VALKEY_PASSWORD; do secret $name; echo; done
}

is_refused() { "$client" ping 2>&1 | grep -q NOAUTH; }
given=$REDISCLI_AUTH
# A password that is not asked for is an error too.
unset REDISCLI_AUTH
if is_refused; then
  REDISCLI_AUTH=$({ passwords; printf '%s\n' "$given"; } | while IFS= read -r each; do
    [ -z "$each" ] || REDISCLI_AUTH=$each "$client" ping 2>&1 </dev/null | grep -qE 'NOAUTH|WRONGPASS' || { printf %s "$each"; break; }
  done)
  [ -z "$REDISCLI_AUTH" ] || export REDISCLI_AUTH
fi
case $0 in
  ready) "$client" ping 2>&1 | grep -qE 'PONG|AUTH' ;;
  refuses) is_refused ;;
  dump) file=$(mktemp -p /tmp 2>/dev/null || mktemp -p .) || exit $?
    "$client" --rdb "$file" >&2 && cat "$file"
    code=$? && rm -f "$file" && exit $code ;;
  setting) "$client" config get "$1" | tail -n 1 ;;
  keys) "$client" info keyspace ;;
esac
