# Writes a deployment's files. $files has each one's name and then its text, as quoted words.
: "${stack:?}" "${start:?}" "${files:?}"
. ../lib/put.sh

cd "$HOME/.hallvi/apps/$stack/starts/$start" || exit 1
eval "set -- $files"
while [ $# -gt 0 ]; do put "$1" "$2" && shift 2 || exit 1; done
