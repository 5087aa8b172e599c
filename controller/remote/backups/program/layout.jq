# Finds what holds data, from what Docker says of the containers:
#
#   stores      the volumes and outermost bind mounts that a service can write, each with a name that a new server shares
#   services    each with its mounts, and the place of each among the stores
#   others      the running containers that a restore starts again beside that of the web service
#   databases   the places that are dumped, because their files would be torn
#
# Variables: $app $stack $start $roles $release $excluded $system $signs
def under($outer): . == $outer or startswith($outer + "/");
def word: (if test("^[A-Za-z0-9_./-]*$") then "" else "-\(reduce explode[] as $c (0; (. * 31 + $c) % 999983))" end) as $sum
  | (gsub("/"; ".") | gsub("[^A-Za-z0-9_.-]"; "_")) + $sum;
def variable($name): first(.Config.Env[]? | select(startswith($name + "=")) | ltrimstr($name + "=")) // null;
def engine: . as $it | first($signs[] | . as $sign
  | select(($it.Config.Image | test($sign.image)) or any($it.Config.Env[]?; test($sign.variable)))
  | {engine, folder: ((if .engine == "postgres" then $it | variable("PGDATA") else null end) // .folder | rtrimstr("/"))}) // {};
def is_system: (under($app + "/shared") | not) and (. as $path | test($system) or ($app | under($path)) or under($app));

($roles | split(" ") | map(split("=") | {key: .[0], value: .[1]}) | from_entries) as $role
| map(.Config.Labels as $labels | $labels["com.docker.compose.service"] as $name
  | select($role[$name] and ($role[$name] != "web" or $labels["hallvi.start"] == $start))
  | {name: $name, role: $role[$name], id: .Id, up: (.State.Running or .State.Restarting),
     mounts: [.Mounts[] | select(.Type == "volume" or .Type == "bind")
       | {type: .Type, source: (.Name // .Source | rtrimstr("/")), target: (.Destination | rtrimstr("/")), writable: .RW}
       | .mount = $name + ":" + .target
       | .kind = if .type == "bind" and (.source | is_system) then "system"
         elif (.source | startswith($stack + "_hallvi-built-")) or (.mount | IN($excluded[])) then "excluded" else "data" end]}
    + if $role[$name] | IN("web", "job") then {} else engine end)
| map(select(.up and (.role | IN("web", "job") | not)) | .id) as $others
| unique_by(.name) as $services
| [$services[].mounts[] | select(.writable and .kind == "data")] as $data
| ($data | unique_by(.source) | map(. as $it | select(any($data[]; .source as $other | $other != $it.source and ($it.source | under($other))) | not)
  | {type, source, name: (if .type == "bind" then .source | if under($app + "/shared") then ltrimstr($app + "/") else "server" + . end
      elif .source | test("^[0-9a-f]{64}$") then "unnamed/" + (.mount | sub(":"; ""))
      else "volume/" + (.source | ltrimstr($stack + "_")) end | word)})) as $stores
| if ($stores | unique_by(.name) | length) < ($stores | length) then error("Two mounts would have one name in a backup. Rename one.") else . end
| ($services | map(.mounts |= map(.source as $source
  | .place = (first($stores[] | . as $store | select($source | under($store.source)) | .name + ($source | ltrimstr($store.source))) // null)))) as $services
| {release: ($release | tonumber), $stores, $services, $others,
   databases: [$services[] | select(.engine) | . as $it
     | (.mounts | map(select(.target as $target | $it.folder | under($target))) | max_by(.target | length)) as $mount
     | select($mount.place and $mount.writable)
     | {service: .name, id, engine, folder, place: ($mount.place + (.folder | ltrimstr($mount.target)))}
     # Other services may keep their own files in the folder of a Redis, whose files are whole at any moment.
     | . as $database | select(.engine != "redis" or
         (any($services[] | select(.name != $it.name) | .mounts[] | select(.writable) | .place // empty; under($database.place)) | not))]}
