# A job that is killed, or loses its server, never finalizes. It leaves the file "unfinished" in its deployment's folder.
# shellcheck disable=SC2086 # Service names are split into words.

# The whole of a job that is run only to recover. Its status is 75 if it has to be tried again later.
recover_from_cut_off() {
  [ -e "starts/$start/unfinished" ] || exit 0
  exec 6>lock && lock 6
  [ -e "starts/$start/unfinished" ] || exit 0
  for _ in $(seq 120); do ! docker ps >/dev/null 2>&1 || break; sleep 1; done
  docker ps >/dev/null && await_data || exit 75
  [ -z "$site" ] || start_proxy || true
  take_over
  finalize
}

# For one that nobody has recovered, since this deployment would take its half-done work for the running release.
recover_earlier_deployments() {
  for marker in starts/*/unfinished; do
    [ -e "$marker" ] && [ "$marker" != "starts/$start/unfinished" ] || continue
    echo 'An earlier deployment was cut off. Putting things back first.'
    (
      start=${marker#starts/} && start=${start%/*}
      await_data || exit 75
      ignore_sigterm
      take_over
      if [ "$previous" = "$start" ]; then take_effect; retire
      elif [ -e "starts/$start/passwords" ] && [ -z "${rotates-}" ]; then fail 'It was changing a password. Send that /rotate again first.'
      else put_back
      fi
      rm "$marker"
    ) || fail 'Nothing of this deployment was started.'
  done
}

# Visitors may be waiting, so a backup is given only a moment to end. Data that a restore is replacing is left alone.
await_data() {
  exec 5>>data.lock
  for _ in $(seq 30); do ! lock -n 5 || [ -e backups/stopped ] || return 0; sleep 1; done
  [ ! -e backups/stopped ] || { echo 'A restore has stopped the application. Try again once it has ended.'; return 1; }
}

# How far the job got is not known, so this assumes that it changed containers and held visitors.
take_over() {
  previous=$(cat current 2>/dev/null) || true
  use "$start"
  touched=yes held=yes ending='done'
  [ "$previous" = "$start" ] || return 0
  # It had taken effect, but some services had no restart policy yet.
  kind=rollback
  settle_replacements
  find_outdated
  recreate $outdated || true
}

# After a reboot the containers are only just starting, and Hallvi reports how they are when this job ends.
await_recovered() (
  [ "$started" = "$(cat current)" ] && [ ! -e downtime/down ] || return 0
  policy='' first='' names=''
  # Putting things back has already waited for the web service.
  [ "$started" != "$start" ] || (patient=yes && await_web)
  for entry in $services; do among "${entry%=*}" $jobs || names="$names ${entry%=*}"; done
  patient=''
  await_steady $names
)
