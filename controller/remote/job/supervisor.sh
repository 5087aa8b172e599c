# Leads a new session in the job's folder, with alive on 8 and control on 9. Takes the time limit and the grace period.
echo $$ >group

# Copies output to disk, keeping two segments of 1 to 5 MB. A name is 10^15 plus an offset, so that names sort.
# It fails if the disk did not take all of it.
keep_output() {
  start=1000000000000000 older=''
  # The dd of uutils cannot append: it opens its output afresh, and then empties it or writes over its start.
  while report=$({ LC_ALL=C dd bs=65536 count=64 conv=notrunc 2>&3 | cat >>"out.$start"; } 3>&1); do
    # dd reports whole+partial blocks, at times after a warning. Fewer than it was asked for means the end.
    report=${report%% records in*}
    [ $((${report##*[!0-9+]})) -eq 64 ] || return 0
    size=$(($(wc -c <"out.$start")))
    [ "$size" -lt 1000000 ] || { rm -f ${older:+"$older"}; older=out.$start start=$((start + size)); }
  done
  cat >/dev/null
  return 1
}

(
  exec 8>&-
  (
    # A command that signals its own group on the way out must not lose its exit code.
    trap : TERM
    (
      exec 9>&- 2>&1
      # Each process started here delays the command, and bash reads a file without one.
      if command -v bash >/dev/null; then set -- bash -c 'eval "set --;$(<"$1")"' bash "$PWD/command"
      else set -- sh -c 'eval "set --;$(cat "$1")"' sh "$PWD/command"
      fi
      # Background commands of a shell ignore these two signals, and so would everything that the command starts.
      env --default-signal=INT,QUIT -i >/dev/null 2>&1 && set -- env --default-signal=INT,QUIT "$@"
      cd && exec "$@"
    )
    echo $? >./exit
    # Something it left running may hold the output open. That must not hold up the result.
    exec >/dev/null 2>&1
    [ -e ended ] || (sleep 1; echo "done open" >&9) &
  ) | (trap '' TERM; keep_output && [ -e command ] && true >copied; echo "done" >&9)
) &
(
  exec 8>&-
  left=$1
  while [ "$left" -gt 0 ] && kill -0 $$; do sleep 1; left=$((left - 1)); done
  [ -e exit ] || echo timeout >&9
) &

trap '' TERM
read -r event open <&9
[ -z "$open" ] || true >open
[ "$event" = "done" ] && exit 0
[ -e exit ] || echo "$event" >ended
# Some programs, such as timeout, leave the process group but stay in the session.
pkill -TERM -s $$ || kill -TERM -$$
(exec 8>&-; sleep "$2"; echo "done" >&9) &
until [ "$event" = "done" ]; do read -r event _ <&9; done
pkill -KILL -s $$
kill -KILL -$$
