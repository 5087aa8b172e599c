# After `compose down`, a restore needs containers to find the data by. They are not started until the data is in.
: "${stack:?}" "${missing:?}"
. ../release/build.sh
. ../release/networks.sh
. ../release/unnamed-volumes.sh

cd "$HOME/.hallvi/apps/$stack" || exit 1
# shellcheck disable=SC2086 # Service names are split into words.
(
  set -e
  start=$(cat current)
  use "$start"
  ! lacks_images || rebuild
  make_networks "$start"
  compose up --no-start --no-build --no-deps --no-recreate $missing
)
# Not "|| {", under which the shell would ignore "set -e".
made=$?
if [ $made != 0 ]; then
  printf '\n=> %s\n' 'Nothing was restored: the containers of the application could not be made again. The log says why.'
  exit 1
fi
note_unnamed_volumes
