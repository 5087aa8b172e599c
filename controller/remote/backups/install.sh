# Installs what print_program prints, and starts its scheduler. If the destination does not answer, the plan that was in
# force stays so.
: "${stack:?}" "${plan_id:?}" "${program_format:?}" "${for_restore?}" "${image:?}" "${dockerfile:?}"
. ../lib/put.sh

refuse() { printf '\n=> %s\n' "$1"; exit 1; }

cd "$HOME/.hallvi/apps/$stack/backups" || exit 1
trap '[ "$(cat current 2>/dev/null)" = "$plan_id" ] || rm -rf "plans/$plan_id"' EXIT
installed=$(sed -n "s/^program_format='\([0-9]*\)'$/\1/p" "plans/$(cat current 2>/dev/null)/program" 2>/dev/null)
[ "${installed:-1}" -le "$program_format" ] ||
  refuse "A newer Hallvi installed the backup program on this server (format $installed). Install the newer version."

docker image inspect "$image" >/dev/null 2>&1 || printf '%s\n' "$dockerfile" |
  docker build -q --network host -t "$image" - >/dev/null || refuse 'The image with restic could not be built.'
print_program >"plans/$plan_id/program" || exit 1
put run "$(cat ./run.sh)" && chmod +x run && touch lock ../data.lock || exit 1
sh "plans/$plan_id/program" launch adopt ${for_restore:+for-restore} || exit $?

docker rm -f "$stack-backups" >/dev/null 2>&1
docker run -d --name "$stack-backups" --label "hallvi.backups=$stack" --restart unless-stopped --init --network none \
  --log-driver json-file --log-opt max-size=1m --log-opt max-file=2 -v /var/run/docker.sock:/var/run/docker.sock \
  -v "$PWD:$PWD" "$image" "$PWD/plans/$plan_id/program" schedule >/dev/null || exit $?
