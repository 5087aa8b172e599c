# Changes nothing. Each line that it prints begins with a word for what it holds.
: "${stack:?}" "${seconds:?}"
. ../lib/time-limit.sh

cd "$HOME/.hallvi/apps/$stack/backups" 2>/dev/null && [ -e current ] || exit 0
for name in current next running claimed copies contents history; do
  [ ! -e $name ] || { echo $name; awk -v name=$name '{ print name, $0 }' $name; }
done
id=$(within "$seconds" docker ps -q --filter "name=^$stack-backups\$" --filter status=running) && echo "scheduler $id"
