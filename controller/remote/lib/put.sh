# put FILE TEXT: writes the file whole, or not at all.
put() { printf %s "$2" >"$1.new" && mv -f "$1.new" "$1"; }
