# These run in the container of a database, with its own programs and the variables that its official image reads.
# While such an image sets a new database up it listens on a socket alone, so "ready" asks over TCP.

# secret NAME: prints that variable, or the file that NAME_FILE names.
# shellcheck disable=SC2154 # eval sets both.
secret() { eval "value=\$$1 file=\$$1_FILE"; if [ -n "$value" ]; then printf %s "$value"; else cat "${file:-/dev/null}"; fi; }
