copy() { mkdir -p "$(dirname "$2")" && cp -RPp "$1" "$2"; }
