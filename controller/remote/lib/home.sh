. ./put.sh
. ./fail.sh

# ~/.hallvi/format numbers the layout of apps/ and proxy/. Without that file it is 1.
home_format=1
check_home_format() {
  found_format=$(cat "$HOME/.hallvi/format" 2>/dev/null) || true
  [ "${found_format:-1}" -le $home_format ] 2>/dev/null ||
    fail "A newer Hallvi has set this server up (~/.hallvi has format $found_format; this version reads up to $home_format). Install the newer version."
  # A full disk must not stop a rollback here.
  [ -n "$found_format" ] || put "$HOME/.hallvi/format" $home_format 2>/dev/null || true
}
