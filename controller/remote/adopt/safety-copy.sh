# An archive of each volume and folder in $places, made while nothing runs on them. Only a container can read them all.
# shellcheck disable=SC2154 # It is part of a deployment's job, whose variables it uses.
. ./place.sh

check_room() {
  [ -n "$places" ] || return 0
  kilobytes=0
  while IFS= read -r place; do
    # du fails if a file vanishes while it looks, and prints its sum all the same. An archive fills a sparse file's holes.
    size=$(with_place "$place" ,ro sh -c 'du -sk /place; du -sb /place' 2>/dev/null </dev/null |
      awk 'NR == 2 { $1 /= 1024 } $1 + 0 > most { most = $1 + 0 } END { if (NR) printf "%.0f", most }')
    [ -n "$size" ] || fail "Hallvi cannot read $place, so it cannot take a safety copy of it."
    kilobytes=$((kilobytes + size))
  done <<PLACES
$places
PLACES
  needed_megabytes=$((kilobytes * 11 / 10240 + 512)) free=$(df -Pk . | awk 'NR == 2 { print int($4 / 1024) }')
  [ "$free" -ge "$needed_megabytes" ] ||
    fail "A safety copy needs $needed_megabytes MB, and the disk has $free MB free, so nothing was stopped. Free some space. If you have a backup of your own, send the request again with --no-copy."
}

# It is made among the deployment's files, which go if the deployment fails, so that no half of a copy is left.
take_safety_copy() {
  copying=starts/$start/safety-copy number=0
  (umask 077; mkdir -p "$copying" safety-copies)
  printf '%s\n' "$places" >"$copying/places"
  while IFS= read -r place; do
    number=$((number + 1))
    with_place "$place" ,ro tar -cf - -C / place >"$copying/$number.tar" </dev/null ||
      { rm -rf "$copying"; fail "$place could not be copied."; }
    echo "Copied $place."
  done <"$copying/places"
  printf '%s\n' '#!/bin/sh' "proxy_image=$proxy_image" "$(cat ./restore-copy.sh)" >"$copying/restore"
  chmod +x "$copying/restore"
  sync
  mv "$copying" "safety-copies/release-$release"
  echo "The safety copy is in $PWD/safety-copies/release-$release"
}
