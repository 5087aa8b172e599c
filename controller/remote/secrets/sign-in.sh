# Changes nothing. Tries each of $passwords, which are quoted words, and prints the place of the first that the database
# accepts, counted from 0. Otherwise it prints "refused", "silent" or "no-database".
: "${stack:?}" "${service:?}" "${engine:?}" "${user:?}" "${passwords?}"
. ./database.sh

eval "set -- $passwords"
place=0
for password; do
  as_user try "$password" >/dev/null
  case $? in
    0) echo $place && exit 0 ;;
    2) place=$((place + 1)) ;;
    3) echo no-database && exit 0 ;;
    *) echo silent && exit 0 ;;
  esac
done
echo refused
