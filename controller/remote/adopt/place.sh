# with_place PLACE OPTIONS COMMAND...: runs the command as root, with a volume or a path of the server at /place.
with_place() {
  case $1 in /*) mount="type=bind,\"src=$1\"" ;; *) mount=type=volume,src=$1 ;; esac
  mount=$mount,dst=/place$2 && shift 2
  command docker run --rm -i --init --network none --log-driver none --label hallvi.scratch=safety-copy --mount "$mount" "$proxy_image" "$@"
}
