# Changes nothing. Prints what Compose makes of a deployment that has been sent, secrets included.
: "${stack:?}" "${start:?}"
sh "$HOME/.hallvi/apps/$stack/starts/$start/compose" config --format json
