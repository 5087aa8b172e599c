# After `compose down`, a restore needs containers to find the data by. They are not started until the data is in.
: "${stack:?}" "${missing:?}"
. ../release/networks.sh
. ../release/unnamed-volumes.sh

# shellcheck disable=SC2086 # Service names are split into words.
cd "$HOME/.hallvi/apps/$stack" && make_networks "$(cat current)" &&
  sh compose up --no-start --no-build --no-deps --no-recreate $missing || {
  printf '\n=> %s\n' 'Nothing was restored: the containers of the application could not be made again. Send /deploy, which builds what is missing, and then restore.'
  exit 1
}
note_unnamed_volumes
