#!/bin/sh
exec sh "$(dirname "$0")/starts/$(cat "$(dirname "$0")/current")/compose" "$@"
