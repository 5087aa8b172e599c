# Runs a program until it ends or descriptor 3 closes, which happens however Hallvi ends. The end of its input would
# not do: ssh and script outlive that. Killing them closes the pseudo-terminal, which hangs the shell up.
exec 2>&1
(read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 &
exec 3<&-
# The script program of macOS refuses a socket for its input, and that is what Node gives a child.
cat | { "$@"; kill -KILL 0; }
