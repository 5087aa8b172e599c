# A deployment's one job. Writing the file "current" is the moment it takes effect. However the job ends, finalize then
# brings the server in line with that file, so it ends on one release whether or not Hallvi is there to see it.
#
# It works in ~/.hallvi/apps/STACK:
#   releases/N/  the files of release N                current  the deployment that has the traffic
#   starts/ID/   how one deployment runs its release   good     the numbers of the releases that are kept
#   shared/      what containers mount from the        compose  `docker compose` for the running release
#                repository, kept across releases
: "${stack:?}" "${start:?}" "${kind:?}" "${migrate?}" "${backs_up?}" "${kept_releases:?}" "${upgrade?}" "${upgrade_volume?}"
: "${accepted?}" "${system_paths:?}" "${proxy_image:?}" "${proxy_ports?}" "${caddyfile:?}" "${site?}" "${create_volumes?}"

deploy() {
  if [ -n "$spread" ]; then step 'Check the cluster'; require_quorum
  elif [ -e on-swarm ]; then step 'Check the cluster'; require_quorum or-none
  fi
  step 'Start the proxy'; read_networks "$start"; [ -z "$site" ] || start_proxy; recover_earlier_deployments
  [ ! -e downtime/down ] || begin_from_downtime
  [ -z "${adopts-}" ] || begin_adoption # See adopt/take-over.sh.
  if [ -n "${resident_id-}" ]; then step 'Start the resident'; start_resident; fi
  if [ "$kind" = deploy ]; then make_images; fi
  if [ "$kind" = restart ] && lacks_images; then step Build; rebuild; fi
  if [ -n "$backs_up" ]; then step 'Back up'; back_up; fi
  step 'Check the data'; lock_data; hold_schedules; check_data; note_old_release
  if [ -n "$spread" ]; then step 'Share the images'; prepare_swarm; fi
  if [ -n "$upgrade" ]; then upgrade_database; fi
  [ -z "${adopts-}" ] || take_over_project
  if [ -n "$source_stack" ]; then fill_data; fi
  step 'Start the services'; make_volumes; make_networks "$start"; write_secret_files "$start"; start_services
  if [ -n "$migrate" ]; then step Migrate; run_migration; fi
  step 'Start the web service'; start_web; join_overlays
  step 'Check its health'; await_web; start_later_services; await_endpoints; enable_restart
  [ -z "${adopts-}" ] || refuse_second_writer
  note_long_running
  step 'Switch the traffic'; put current "$start"; send_traffic
}

# The guard may have rolled back since this was prepared. Its own rollback is meant for one deployment.
refuse_if_overtaken() {
  [ -z "${replaces-}" ] || [ "$previous" = "$replaces" ] || fail 'Another deployment has taken the traffic meanwhile.'
  [ "$kind" = restart ] && [ -e "starts/$previous/job" ] || return 0
  running_release=$(read_plan "./starts/$previous/plan" && echo "$release")
  [ "$running_release" = "$release" ] || fail "Nothing was changed. The guard has rolled back to release $running_release since this was prepared. Send it again."
}

back_up() {
  ! sh backups/run backup || return 0
  [ -z "${updates-}" ] || fail 'An update begins with a backup, and that failed. Fix the backup, or send /update-images --no-backup.'
  fail 'The plan asks for a backup before a release that migrates. Fix the backup, or turn that off in the plan.'
}

# A backup must not have its containers replaced, or half a migration in it.
lock_data() {
  exec 5>>data.lock
  lock -n 5 || { echo 'Waiting for the backup or restore that is under way.'; lock 5; }
  [ ! -e backups/stopped ] || fail 'A restore was cut off, and the server has not put the data back yet. Try again once it has.'
}

run_migration() {
  compose run -d --no-deps --name "$stack-migration" --entrypoint sh "$web" -c "$migrate" >/dev/null
  docker logs -f "$stack-migration"
  code=$(docker wait "$stack-migration")
  [ "$code" = 0 ] || fail "The migration command exited with code $code."
}

. ./build.sh
. ./check-data.sh
. ./upgrade.sh
. ./fill.sh
. ./services.sh
. ./endpoints.sh
. ./secret-files.sh
. ./finalize.sh
. ./recover.sh
. ./health.sh
. ./shared-files.sh
. ./volumes.sh
. ./networks.sh
. ./docker.sh
. ../swarm/release.sh
. ../adopt/old-project.sh
. ../downtime/release.sh
. ../proxy/start.sh
. ../resident/release.sh
. ../lib/traffic.sh
. ../lib/step.sh
. ../lib/fail.sh

network=$stack-proxy images=hallvi.local/$stack proxy=$HOME/.hallvi/proxy
held=''     # Visitors are waiting in the proxy.
touched=''  # Running containers may have been changed.
replaced='' # The old web container has been stopped.
patient=''  # A database is starting, so what needs it may crash meanwhile.
policy=''   # The restart policy that the new web container gets once it is healthy.
first=''    # The services that are started before the web service.
ending=failed

set -e
cd "$HOME/.hallvi/apps/$stack"
[ -z "${cut_off-}" ] || recover_from_cut_off
cat "starts/$start/log"
exec 6>lock && lock -n 6 || fail 'Another deployment of this application is still running on the server. Try again once it has ended.'
previous=$(cat current 2>/dev/null) || true
use "$start"
refuse_if_overtaken
trap 'ending=stopped; exit 1' TERM
trap finalize EXIT
touch "starts/$start/unfinished"
deploy
