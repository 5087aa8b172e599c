# The flags of a scratch container. It takes from the real one only what is listed here: never a port, a device, a
# privilege, a network or a mount that can be written. So nothing in a Compose file can lead it back to the real data.
# Variables: $name $app $files $layout $copy
($layout[0].services[] | select(.name == $name)) as $service | .[] | select(.Id == $service.id)
| ["--hostname", $name[:63], "--shm-size", (.HostConfig.ShmSize | tostring), "--user", .Config.User, "--entrypoint", .Path]
+ [.Config.WorkingDir | select(. != "") | "--workdir", .]
+ [[$name, .NetworkSettings.Networks[].Aliases[]?] | unique[] | "--network-alias", .]
+ [.Config.Env[]? | select(contains("\n")) | "--env", split("=")[0]]
+ [$service.mounts[] | select(.target | startswith("/run/secrets/") | not)
  | select((.target + "/" | startswith("/docker-entrypoint-initdb.d/"))
    and any($layout[0].databases[]; .service == $name and (.engine | IN("postgres", "mongodb"))) | not)
  | if .place and ((.place | split("/")[0]) | IN($copy[0].stores[].name)) then ["type=bind", "source=" + $files + "/" + .place]
    elif .type == "volume" then ["type=volume"]
    elif .kind == "system" and (.source | startswith($app + "/releases/") | not) then empty
    elif .writable then ["type=volume"]
    else ["type=bind", "source=" + .source, "readonly"] end + ["target=" + .target] | "--mount", @csv]
| @sh
