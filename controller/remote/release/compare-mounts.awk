# Compares where each service's files live with where they will live. It reads three files of tab-separated records,
# with `side` set to "now", "next" and "outside". A dash stands for an empty field.
#
#   service NAME IMAGE
#   up NAME                            it runs, or is a one-shot service
#   gone NAME                          its container has been removed, and can hand no unnamed volume on
#   mount NAME TARGET SOURCE MODE      SOURCE is a volume or a path on the server, and MODE is rw, ro or tmpfs
#   volume NAME TARGET                 a VOLUME of its image
#   pgdata NAME PATH                   its PGDATA. The first record counts
#   borrows NAME CONTAINER             it has volumes_from, of a container outside the application or of none
#   device VOLUME PATH                 the folder that a volume is bound to. The last record counts
#
# It prints:
#
#   moved NAME                         its container lacks a volume that it is to have
#   cluster NAME PATH PLACE NEXT       where its PGDATA lies, and will lie
#   left NAME PATH PLACE NEXT ONLY     PLACE will no longer be at PATH. With ONLY, that matters only to a database server
#   shared NAME PLACE CONTAINER        a container outside the application writes there too
BEGIN { FS = OFS = "\t"; unnamed = "(unnamed)" }

function under(path, outer) { return index(path "/", outer "/") == 1 }
function is_unnamed(source) { return length(source) == 64 && source ~ "^[0-9a-f]+$" }
function is_built(source) { return source ~ "_hallvi-built-" }
function is_system(source) {
  return source ~ "^/" && !under(source, ENVIRON["APP"]) && (source ~ ENVIRON["SYSTEM"] || under(ENVIRON["APP"], source))
}
function dash(text) { return text == "" ? "-" : text }

# One spelling for each place.
function canonical(source,   name) {
  sub("^/host_mnt/", "/", source)
  if (source ~ "^/.*/volumes/[^/]+/_data(/|$)") { sub("^/.*/volumes/", "", source); sub("/_data", "", source) }
  name = source
  sub("/.*", "", name)
  return name in device && device[name] != "-" ? device[name] substr(source, length(name) + 1) : source
}

function add(side, name, target, source, mode) {
  if (!((side, name, target) in at)) at[side, name, target] = ++count
  n = at[side, name, target]
  sides[n] = side; names[n] = name; targets[n] = target; sources[n] = source; modes[n] = mode
}

# Where a service's path lies, or nothing if no mount keeps it.
function place(side, name, path,   i, best) {
  for (i = 1; i <= count; i++)
    if (sides[i] == side && names[i] == name && under(path, targets[i]) && (!best || length(targets[i]) > length(targets[best]))) best = i
  return !best || modes[best] == "tmpfs" ? "" : sources[best] substr(path, length(targets[best]) + 1)
}

# Whether a service can write to a place. With no name, whether any can.
function writes(side, name, source,   i) {
  for (i = 1; i <= count; i++)
    if (sides[i] == side && (name == "" || names[i] == name) && modes[i] == "rw" && under(source, sources[i])) return 1
  return 0
}

# The service that takes over from one: itself, or a new one with its mount, as in a rename.
function successor(name, source,   i) {
  if (("next", name) in service) return name
  for (i = 1; i <= count; i++)
    if (sides[i] == "next" && !(("now", names[i]) in service) && writes("next", names[i], source)) return names[i]
  return ""
}

function compare(name, target, source,   heir, then, folder, i) {
  heir = successor(name, source)
  if (heir == "") { print "left", name, target, source, "-", (writes("next", "", source) ? "only" : "-"); return }
  # The service that lends it is compared by itself.
  if (heir in borrows && !(("next", heir, target) in at)) return
  then = place("next", heir, target)
  folder = pgdata["now", name]
  if (folder != "" && under(folder, target) && under(place("now", name, folder), source)) {
    moved_to = place("next", heir, pgdata["next", heir] == "" ? folder : pgdata["next", heir])
    if (moved_to == place("now", name, folder)) return
    if (then == source) print "left", name, folder, place("now", name, folder), dash(moved_to), "-"
  }
  if (then != source) print "left", name, target, source, dash(then), (then == "" && writes("next", heir, source) ? "only" : "-")
  # A new mount inside this one hides what is there.
  else for (i = 1; i <= count; i++) {
    if (sides[i] != "next" || names[i] != heir || targets[i] == target || !under(targets[i], target) || is_built(sources[i])) continue
    hidden = source substr(targets[i], length(target) + 1)
    if (!(("now", name, targets[i]) in at) && place("now", name, targets[i]) == hidden && hidden != sources[i])
      print "left", name, targets[i], hidden, dash(place("next", heir, targets[i])), "-"
  }
}

function find_sharers(name, source,   i) {
  # Sharing that is already going on was allowed, and is no doing of this release.
  if (name in up && writes("now", name, source)) return
  for (i = 1; i <= count; i++)
    if (sides[i] == "outside" && modes[i] == "rw" && !is_system(sources[i]) && (under(sources[i], source) || under(source, sources[i])))
      print "shared", name, source, names[i]
}

$1 == "service" { service[side, $2] = 1 }
$1 == "gone" { gone[$2] = 1 }
$1 == "up" && side == "now" { up[$2] = 1 }
$1 == "mount" { add(side, $2, $3, $4 == "-" ? unnamed : $4, $5) }
$1 == "borrows" && side == "next" { borrows[$2] = $3 }
$1 == "pgdata" && pgdata[side, $2] == "" { gsub("^PGDATA=?|/+$", "", $3); pgdata[side, $2] = $3 }
$1 == "device" { device[$2] = $3 }
$1 == "volume" && side == "next" && !($2 in borrows) {
  # Compose hands an unnamed volume to the next container only if the image spells its path as Docker does.
  slashed = sub("/+$", "", $3)
  if (!((side, $2, $3) in at)) { add(side, $2, $3, unnamed, "rw"); fresh[n] = slashed }
}

END {
  for (m = 1; m <= count; m++) sources[m] = canonical(sources[m])
  for (m = 1; m <= count; m++) {
    if (sides[m] != "next" || modes[m] == "tmpfs" || !(("now", names[m], targets[m]) in at)) continue
    before = sources[at["now", names[m], targets[m]]]
    if (sources[m] == unnamed && is_unnamed(before) && !fresh[m] && !(names[m] in gone)) sources[m] = before
    if (is_built(before) || is_system(before) || under(before, ENVIRON["APP"] "/releases")) continue
    if (sources[m] != before && sources[m] != unnamed) print "moved", names[m]
  }
  for (m in pgdata) {
    split(m, key, SUBSEP)
    if (key[1] == "now" && pgdata[m] != "") cluster[key[2]] = pgdata[m]
  }
  for (m in cluster) print "cluster", m, cluster[m], dash(place("now", m, cluster[m])), dash(place("next", m, pgdata["next", m]))
  for (m = 1; m <= count; m++) {
    if (modes[m] != "rw" || sources[m] == unnamed || is_system(sources[m])) continue
    if (sides[m] == "now" && !is_built(sources[m])) compare(names[m], targets[m], sources[m])
    if (sides[m] == "next") find_sharers(names[m], sources[m])
    if (sides[m] == "outside") for (borrower in borrows) if (borrows[borrower] == names[m]) find_sharers(borrower, sources[m])
  }
}
