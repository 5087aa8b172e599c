# These list the containers of $stack, and take further flags of docker ps. The second leaves out `compose run`'s.
all_containers() { docker ps --format '{{.ID}}' --filter "label=com.docker.compose.project${stack:+=$stack}" "$@"; }
containers() { all_containers --filter label=com.docker.compose.oneoff=False "$@"; }
