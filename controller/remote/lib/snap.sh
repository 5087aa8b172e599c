# docker_is_snap [DATA-FOLDER]: a snap is confined, and may not read a hidden folder of a home, such as ~/.hallvi.
# Over SSH its folder may be missing from PATH, and another client may be talking to its engine.
docker_is_snap() {
  case $(command -v docker || ls /snap/bin/docker 2>/dev/null) in */snap/bin/docker) return 0 ;; esac
  case ${1-} in /var/snap/*) ;; *) return 1 ;; esac
}
