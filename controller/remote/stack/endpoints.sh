# Changes nothing. Prints a line for each further endpoint of the running release: its name, and how it answers.
: "${stack:?}" "${with_main?}"
. ../lib/plan.sh
. ../lib/probe.sh

cd "$HOME/.hallvi/apps/$stack" && read_plan "./starts/$(cat current)/plan" || exit 1
for endpoint in $endpoints; do echo "${endpoint%%:*}:${endpoint##*:} $(probe_endpoint "$endpoint")" & done
if [ -n "$with_main" ]; then
  answer=$(probe "$alias" docker exec hallvi-proxy sh)
  case $answer in 'HTTP '[$healthy]??) echo "$web:$port $answer" ;; *) echo "$web:$port $answer unhealthy" ;; esac
fi
wait
