# Changes nothing. Each line that it prints begins with a word for what it holds.
: "${stack:?}" "${seconds:?}"
. ../lib/time-limit.sh

cd "$HOME/.hallvi/apps/$stack/backups" 2>/dev/null || exit 0
for name in current next running claimed copies contents history; do
  [ ! -e $name ] || { echo $name; awk -v name=$name '{ print name, $0 }' $name; }
done
[ ! -d unsent ] || echo unsent
[ -e current ] || exit 0
sed -n "s/^program_format='\([0-9]*\)'$/format \1/p" "plans/$(cat current)/program" 2>/dev/null

# A volume of the last backup that has gone with its container, as after `compose down -v`.
if [ -s volumes ]; then
  present=$(within "$seconds" docker volume ls -q) || exit $?
  { cat volumes; echo; } | while read -r service volume; do
    [ -z "$volume" ] || printf '%s\n' "$present" | grep -qxF "$volume" || {
      ids=$(within "$seconds" docker ps -aq --filter "label=com.docker.compose.project=$stack" --filter "label=com.docker.compose.service=$service") || exit $?
      [ -n "$ids" ] || echo "erased $service"
    }
  done || exit $?
fi
id=$(within "$seconds" docker ps -q --filter "name=^$stack-backups\$" --filter status=running) && echo "scheduler $id"
