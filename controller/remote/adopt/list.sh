# Changes nothing. Prints the home folder, and then a JSON line for each container of a Compose project.
echo "$HOME"
label() { printf '{{json (.Label "com.docker.compose.%s")}}' "$1"; }
docker ps -a --filter label=com.docker.compose.oneoff=False --format \
  "{\"project\":$(label project),\"service\":$(label service),\"folder\":$(label project.working_dir),\"state\":{{json .State}}}"
