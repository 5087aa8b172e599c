# Names what the inventory $before has and this one has lost. It prints nothing if the data has only grown or changed.
# $dumped is the size of its dumps, for a backup before it of which only the whole size is known.
# Variables: $before $excluded $dumped
def amount($unit): "\(.) \($unit)\(if . == 1 then "" else "s" end)";
def size: if . < 1000 then amount("byte") elif . < 1000000 then "\(. / 1000 | round) kB" else "\(. / 1000000 | round) MB" end;
def place: if .kind | IN("rows", "keys") then .in else .mounts[0] // .in end;
def lasting_rows: map(select(.transient | not).count) | add // 0;

(. + [{kind: "bytes", in: "the backup", database: "", mounts: [], count: ($dumped + (map(select(.kind == "bytes").count) | add))}]) as $now
| [$before[0] | group_by([.kind, .in, .database])[] | . as $was | .[0]
  | select(any(.mounts[]; IN($excluded[])) | not) | . as $it
  | [$now[] | select(.kind == $it.kind and .database == $it.database)] as $alike
  | ($alike | map(select(any(.mounts[]; IN($it.mounts[])))) | if length > 0 then . else $alike | map(select(.in == $it.in)) end) as $is
  | ($is | map(.count) | add // 0) as $count
  | if .kind == "files" then select($count * 2 < .count) | "\(.count - $count) of \(.count | amount("file")) in \(place)"
    # Logs are rotated and databases are compacted, so a size has to fall far.
    elif .kind == "bytes" then select(.count >= 100000 and $count * 10 < .count) | "most of the data in \(place) (\(.count | size) became \($count | size))"
    # A queue empties all the time.
    elif .kind == "keys" then select(.count >= 10 and $count * 10 < .count) | "\(.count - $count) of \(.count | amount("key")) in \(place)"
    else "the database \(if .database == "" then "" else .database + " " end)\(if .kind == "rows" then "of" else "in" end) \(place)" as $database
      | ($was | lasting_rows) as $rows | ($is | map({key: .table, value: .count}) | from_entries) as $tables
      | if $rows > 0 and ($is | length) == 0 then "\($database) (\($rows | amount("row")))"
        else ($was | map(select(.count > 0 and (.transient | not)))) as $filled | ($filled | map(select($tables[.table] == 0))) as $emptied
          # A table of a few rows, such as password resets, empties in ordinary use.
          | [($was[] | select(.count > 0 and $tables[.table] == null)), ($emptied[] | select(.count >= 5 or ($emptied | length) * 2 >= ($filled | length)))
            | "the table \(.table) in \($database) (\(.count | amount("row")))"] as $gone
          | if $gone != [] then $gone[]
            else ($is | map(select(.table | IN($was[] | select(.transient).table) | not).count) | add // 0) as $left | select($left * 2 < $rows) | "\($rows - $left) of \($rows | amount("row")) in \($database)" end
        end
    end]
| select(length > 0) | (.[:3] | map(.[:200]) | join("; ")) + if length > 3 then "; and \(length - 3) more" else "" end
