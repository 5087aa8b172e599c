# Turns the lines that a backup has counted into a list that the next one is compared with. Each line has five fields:
# a kind (rows, sqlite, keys, files, bytes), a service or a store, a count, and for the first two a database and a table.
# Variables: $layout

# Partitions, chunks and dated files come and go, so each series counts as one.
def series: sub("_hyper_[0-9_]+chunk$"; "_hyper_*") | gsub("[0-9]{4}[0-9_.T:-]*"; "*");
# A table is excused by its name from having to keep its rows. Some names are also what an application is about, and
# excuse only a table that has a small part of its database's rows.
def is_named($words): .table | test("(^|[._\"`])(\($words))([_\"`][^.]*)?$"; "i");
def is_transient($rows): is_named("sessions?|queues?|caches?|locks?|nonces?|temp|tmp|outbox|throttles?")
  or (is_named("jobs?|tasks?|tokens?") and .count * 10 < $rows);

[inputs | split("\t") | {kind: .[0], in: .[1], count: (.[2] | tonumber), database: (.[3] // ""), table: (.[4] // "" | series)}
  | if .kind == "sqlite" then .database |= series else . end]
| group_by([.kind, .in, .database, .table]) | map(.[0] + {count: (map(.count) | add)})
| map(.in as $in | .mounts = (if .kind | IN("rows", "keys") then [$layout[0].databases[] | select(.service == $in).mount]
    else first($layout[0].stores[] | select(.name == $in).mounts) // [] end))
| [group_by([.kind, .in, .database])[] | (map(.count) | add) as $rows | .[] | if is_transient($rows) then .transient = true else . end]
