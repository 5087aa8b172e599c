# Goes above the job of a restart, which then calls change_passwords before it starts the services, confirm_passwords
# after, and restore_passwords if it has to put things back. each_account names the lines of the file "passwords".
# shellcheck disable=SC2034,SC2086,SC2154 # Variables pass between this and that job, and its lists are split into words.
: "${stack:?}"
. ./database.sh

rotates=yes

# The running code can open no connection once they have changed, so visitors wait.
change_passwords() {
  # A backup tool built on a database's image exposes its port and never opens it, so it is not waited for long.
  for name in $outdated; do ! among "$name" $needed || among "$name" $own || note_if_silent "$name"; done
  hold_requests
  each_account change_password
}
confirm_passwords() { each_account confirm_password; }
restore_passwords() { [ ! -e "starts/$start/passwords" ] || each_account restore_password; }

# each_account FUNCTION: goes on after a failure, so that all that can be undone is.
each_account() (
  code=0
  while read -r service && read -r engine && IFS= read -r user && IFS= read -r old && IFS= read -r new; do
    "$1" </dev/null || code=1
  done <"starts/$start/passwords"
  exit $code
)

change_password() {
  as_user set "$old" "$new" || { echo "The password of $user in $service could not be changed."; return 1; }
}

confirm_password() {
  await_database "$new" || { echo "$service does not accept the new password of $user."; return 1; }
  echo "$service accepts the new password of $user."
}

# The change may have been made, or made in part, or not at all.
restore_password() {
  [ "$engine" != redis ] || return 0
  find_outdated
  case "$outdated " in *" $service "*) recreate "$service" ;; esac
  await_database "$new"
  if as_user set "$new" "$old" || as_user set "$old" "$old"; then echo "$service has the old password of $user again."
  else echo "The old password of $user could not be put back in $service." && return 1
  fi
}

# await_database PASSWORD: waits until it answers, and tells whether it accepts that.
await_database() {
  deadline=$(($(date +%s) + health_seconds))
  until as_user try "$1" 2>/dev/null; do
    [ $? != 2 ] && [ "$(date +%s)" -lt $deadline ] || return 1
    sleep 0.5
  done
}
