# Fits a backup's list of contents to the running release. Data goes to the mount that it was taken from, whatever the
# volume there is now called. Only if the release has no such mount does the name decide.
#
#   moves    from the name of a store in the backup, to its name now
#   strays   what has no place in this release
#   unfilled the stores that the backup has nothing for
# Variables: $layout
def store: split("/")[0];
$layout[0] as $now
| .databases |= map(. as $it | .was = .place
  | .place = (first($now.databases[] | select(.engine == $it.engine) | (select(.service == $it.service).place))
    // first($now.databases[] | select(.engine == $it.engine and .place == $it.place).place) // null))
| .databases as $databases
| def claim(targets): reduce (.stores[] | . as $it | {from: .name, to: ($it | targets)}) as $move (.;
    if $move.to and (any(.moves[]; .from == $move.from or .to == $move.to) | not) then .moves += [$move] else . end);
  .moves = []
| claim(. as $it | $now.stores[] | select(.name == $it.name and any(.mounts[]; IN($it.mounts[]?))).name)
| claim(. as $it | $now.stores[] | select(any(.mounts[]; IN($it.mounts[]?))).name)
| claim(.name | select(IN($now.stores[].name)))
| claim(. as $it | $databases[] | select((.was | store) == $it.name).place // empty | store)
# A database that has moved to a store of its own needs nothing of the one that it left.
| .moves as $moves
| [.stores[].name | select(IN($moves[].from) | not) | select(IN($databases[] | select(.place).was) | not)] as $homeless
| .stores = ([$moves[].to, ($databases[].place // empty | select(IN($now.stores[].name)))] | unique | map({name: .}))
| .stores as $stores
| .strays = $homeless + [$databases[] | select(.place == null or (.place | store | IN($stores[].name) | not)) | "the database \(.service)"]
| .unfilled = ($now.stores | map(.name)) - ($stores | map(.name))
| .databases |= map(select(.place and (.place | store | IN($stores[].name))))
| .databases[] |= ((.was | store) as $from
  | .was = (first($moves[] | select(.from == $from) | "files/" + .to) // "files.old/" + $from) + (.was | ltrimstr($from)))
