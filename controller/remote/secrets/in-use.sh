# Changes nothing. Prints a JSON line for each container that may be a database, an empty line, and the secrets of the
# running release. All of it is secret, so this never runs as a job, whose output is kept on disk.
: "${stack:?}"
. ../lib/containers.sh
. ../lib/plan.sh

cd "$HOME/.hallvi/apps/$stack" 2>/dev/null && [ -e current ] || exit 0
current=$(cat current) && read_plan "./starts/$current/plan" || exit 1
fields='"service":{{json (index .Config.Labels "com.docker.compose.service")}},"image":{{json .Config.Image}}'
fields=$fields',"environment":{{json .Config.Env}},"args":{{json .Args}}'
for each in $roles; do
  case ${each#*=} in web | job) continue ;; esac
  ids=$(containers -a --filter "label=com.docker.compose.service=${each%=*}") || exit 1
  [ -z "$ids" ] || docker inspect -f "{$fields}" "${ids%%[!0-9a-f]*}" || exit 1
done
echo
cat "starts/$current/secrets.env"
