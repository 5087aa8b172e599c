# Gives the status and title of a stack's worst certificate. Its input has "name DOMAIN", and then what curl says of that
# domain's chain. $before is the last verdict: a certificate that is missing only once may be on its way.
# Variables: $now $before
def time: sub("^[^:]*:"; "") | gsub(" +"; " ") | strptime("%b %d %H:%M:%S %Y GMT") | mktime;

reduce inputs as $line ([];
  if $line | startswith("name ") then . + [{name: $line[5:]}]
  elif $line | startswith("Start date:") then .[-1].from //= ($line | time)
  elif $line | startswith("Expire date:") then .[-1].to //= ($line | time)
  else . end)
| first(
  (.[] | select(.to and .to < $now) | "failed The certificate of \(.name) has expired"),
  (.[] | select(.to and .to - $now < ([14 * 86400, (.to - .from) / 5] | min))
    | "failed The certificate of \(.name) has not been renewed, and expires on \(.to | strftime("%d %b %Y"))"),
  (.[] | select(.to == null) | if $before | test("missing|has no") then "failed \(.name) has no certificate" else "missing" end),
  "passed"
)
