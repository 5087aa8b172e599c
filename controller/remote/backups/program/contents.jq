# Says how each mount was backed up, for the Backups screen. The last three variables have a line for each SQLite file,
# each store with the files of a database that nothing dumps, and each SERVICE:/PATH of data that is in no mount.
# Variables: $undumpable $dumps $locked $sqlite $live $missing
def under($outer): . == $outer or startswith($outer + "/");
def lines: split("\n")[] | select(. != "");

. as $layout
| [.services[] | . as $service | .mounts[] | select(.writable and (.source | test("_hallvi-built-") | not)) | .place as $place
  | ($place // "" | split("/")[0]) as $store
  | {mount, sqlite: [$sqlite | lines | select($place and under($place))] | length,
     how: (if .kind == "system" and (.target as $target | $service.folder // "" | under($target)) and $service.engine then "missing"
       elif .kind != "data" then .kind
       else first($layout.databases[] | select(.dumped and .service == $service.name and (.place | under($place))).engine)
         // if any($layout.stores[]; .name == $store and .still) then "stopped"
           elif $service.replicated or any($dumps[]; startswith($service.name + ":")) then "command"
           elif ($service.image | test($undumpable)) or ($service.name | IN($locked | splits(" "))) or ($store | IN($live | lines)) then "running"
           else "files" end end)}
    + if .type == "container" then {unmounted: true} else {} end]
+ [$missing | lines | {mount: ., how: "missing", sqlite: 0, unmounted: true}]
