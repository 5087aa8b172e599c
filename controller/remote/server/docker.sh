# Fails if Docker does not answer.
: "${seconds:?}"
. ../lib/time-limit.sh
within "$seconds" docker version --format '{{.Server.Version}}'
