# Reads the commit, as a gzipped tar archive, from its input.
: "${stack:?}" "${release:?}"
. ../lib/home.sh
. ../lib/lock.sh
. ../lib/snap.sh

needed_megabytes=1024

# docker info starts each of Docker's plugins, so the proxy's volume is asked first.
find_docker_folder() {
  volume=$(docker volume inspect -f '{{.Mountpoint}}' hallvi-proxy 2>/dev/null) && echo "${volume%/volumes/*}" ||
    docker info -f '{{.DockerRootDir}}' 2>&1
}

docker_folder=$(find_docker_folder) && [ -n "$docker_folder" ] && answers=yes || answers=''
! docker_is_snap "$docker_folder" ||
  fail 'Docker on this server is a snap, which cannot read ~/.hallvi. Settings, Server says how to replace it.'
command -v docker >/dev/null || fail 'Docker is not installed on this server. Install it in Settings, Server.'
[ -n "$answers" ] ||
  fail 'Docker does not answer this user. Start it, and add the user to the docker group. Docker said: “'"$docker_folder"'”'
(umask 077; mkdir -p "$HOME/.hallvi/apps/$stack") && cd "$HOME/.hallvi/apps/$stack" || exit 1
check_home_format
for folder in "$PWD" "$docker_folder"; do
  free=$(df -Pk "$folder" 2>/dev/null | awk 'NR == 2 { print int($4 / 1024) }')
  [ -z "$free" ] || [ "$free" -ge $needed_megabytes ] ||
    fail "The disk that holds $folder has $free MB free, and a build needs $needed_megabytes MB. Free some space: 'docker system df' shows what Docker uses."
done
newest=$(tail -n 1 good 2>/dev/null)
[ "${newest:-0}" -lt "$release" ] ||
  fail "The server already has a release $newest, which this Hallvi has no record of. Send /deploy again to take the next number."
umask 022
folder=releases/$release
rm -rf "$folder" && mkdir -p "$folder" && tar -xzmof - -C "$folder" && chmod 755 "$folder" || exit 1

# BuildKit takes a file for one that it has if the path, size and time are the same, even if that one was another
# application's. So each release dates its files in turn, and the next waits until the clock has moved on.
exec 8>>../../receive.lock && lock 8
find "$folder" -type f -exec touch {} + || exit 1
sleep 0.05 >/dev/null 2>&1 &
