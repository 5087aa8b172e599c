# An incident is open while its file is there. Its start and its end each go into the journal, and to the webhook.
. ./state.sh

# open_incident KIND TITLE SINCE [TONE]: the tone is "warning" if the application is serving as it should.
open_incident() {
  ! is_kept "$1.incident" || return 0
  id=$(new_id)
  keep "$1.incident" "$id $3 $2"
  [ "$1" = outage ] && state='is down' || state='is in trouble'
  tell incident "$1" "$state" "$2"
  append events "$(jq -nc --arg id "$id" --arg kind "$1" --arg title "$2" --argjson since "$3" --arg tone "${4:-failed}" --argjson told "$told" \
    '{type: "start", at: now, $id, $kind, $title, $since, $tone, $told}')"
}

# close_incident KIND ENDING: the webhook hears only of the ending "recovered".
close_incident() {
  is_kept "$1.incident" || return 0
  read -r id since title <"$kept"
  is_number "$since" || since=$now
  told=false
  [ "$2" != recovered ] || tell recovery "$1" 'has recovered' "It is over, after $(lasted $(($(date +%s) - since))). The alert was “$title”"
  append events "$(jq -nc --arg id "$id" --arg ending "$2" --argjson told "$told" '{type: "end", at: now, $id, $ending, $told}')"
  forget "$1.incident"
}

lasted() {
  if [ "$1" -lt 60 ]; then echo "$(($1 > 0 ? $1 : 0)) s"
  elif [ "$1" -lt 3600 ]; then echo "$(($1 / 60)) min"
  else echo "$(($1 / 3600)) h $(($1 % 3600 / 60)) min"
  fi
}

# follow KIND STATUS TITLE: takes one check's result. The status "absent" says that the check no longer applies.
follow() {
  streak=$memory/$stack.$1.streak count=0 since=$now
  if [ "$2" != failed ] || is_starting; then
    [ ! -e "$streak" ] || rm -f "$streak"
    case $2 in passed) close_incident "$1" recovered ;; absent) close_incident "$1" superseded ;; esac
    return 0
  fi
  [ ! -e "$streak" ] || read -r count since <"$streak"
  echo "$((count + 1)) $since" >"$streak"
  [ $((count + 1)) -lt "$failures_in_a_row" ] || open_incident "$1" "$3" "$since"
}
