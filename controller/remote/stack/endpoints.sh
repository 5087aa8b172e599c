# Changes nothing. Prints a line for each further endpoint of the running release: its name, and how it answers.
: "${stack:?}"
. ../lib/plan.sh
. ../lib/probe.sh

cd "$HOME/.hallvi/apps/$stack" && read_plan "./starts/$(cat current)/plan" || exit 1
for endpoint in $endpoints; do echo "${endpoint%%:*}:${endpoint##*:} $(probe_endpoint "$endpoint")" & done
wait
