: "${seconds:?}"
. ../lib/time-limit.sh
within "$seconds" df -Pk "$HOME" /var/lib/docker
