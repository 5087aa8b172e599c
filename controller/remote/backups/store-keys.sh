# Reads the keys from its input, so that they are in no job's files.
: "${stack:?}" "${plan_id:?}"
. ../lib/home.sh

check_home_format >&2
umask 077
cd "$HOME/.hallvi/apps/$stack" && mkdir -p "backups/plans/$plan_id" && cat >"backups/plans/$plan_id/keys"
