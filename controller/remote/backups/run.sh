#!/bin/sh
exec sh "$(dirname "$0")/plans/$(cat "$(dirname "$0")/current")/program" launch "$@"
