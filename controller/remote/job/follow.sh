# Sends the job's output from byte $offset as it comes, then a result frame.
: "${offset:?}" "${kept_bytes:?}"
cd "$job" || exit 1
# Another connection's launch may be half way through.
for _ in 1 2 3; do [ -e launched ] || [ -e never ] || sleep 1; done
[ -e never ] && { frame result never; exit 0; }
[ -p alive ] || { frame result lost; exit 0; }
frame following
# Seconds since a job that had ended before anyone followed it.
ended_ago=''
if [ -n "${collects-}" ] && ended_at=$(date -r ./exit +%s 2>/dev/null); then ended_ago=$(($(date +%s) - ended_at)); fi

send() {
  for file in out.*; do
    [ -f "$file" ] || continue
    start=$((${file#out.} - 1000000000000000))
    end=$((start + $(wc -c <"$file") + 0))
    [ "$end" -gt "$offset" ] && [ "$end" -gt "$start" ] || continue
    [ "$offset" -ge "$start" ] || offset=$start
    [ $((end - offset)) -le "$kept_bytes" ] || offset=$((end - kept_bytes))
    frame output "$offset"
    tail -c +$((offset - start + 1)) "$file" | head -c $((end - offset))
    offset=$end
  done
}

# Opening a FIFO both ways never blocks.
# shellcheck disable=SC2094 # That is meant.
exec 2>/dev/null 3<>alive 4<alive 3>&-
# shellcheck disable=SC2094 # This only reads the descriptor.
{
  (exec 4<&-; while sleep 0.2 || sleep 1; do echo tick || exit 0; done) &
  read -r _ <&4
  echo over
} | while read -r event; do
  # Read before sending, since what the command left running may still add to it.
  if [ -e copied ]; then output=whole; elif [ -e open ]; then output=open; else output=partial; fi
  send
  [ "$event" = over ] || continue
  if read -r ended <ended; then frame result "$ended"
  elif read -r code <./exit; then frame result exit "$code" "$output" ${ended_ago:+"$ended_ago"}
  else frame result lost
  fi
  break
done
