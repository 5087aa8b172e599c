# Serves a stack as $site says. With no site it is private, and the last one to go closes ports 80 and 443.
: "${stack:?}" "${site?}" "${user?}" "${snippet?}" "${replaces?}" "${root_certificates?}" "${proxy_image:?}" "${edge:?}"
: "${caddyfile:?}" "${unknown_site:?}" "${plain_site:?}"
network=$stack-proxy proxy=$HOME/.hallvi/proxy

change() {
  check_home_format
  [ -n "$site" ] || [ -d "$proxy" ] || return 0
  cd "$proxy" && exec 7>lock && lock 7 && { [ -z "$site" ] || [ -e "$stack.loaded" ]; } ||
    fail 'The proxy does not know this application. Deploy it first.'
  trap 'rm -rf _before _next' EXIT
  rm -rf _before _next
  mkdir _before _next && copy_files . _before && copy_files . _next || fail 'The files of the proxy could not be copied.'
  (cd _next && write_files) || exit 1
  # The proxy starts from the files in its folder, so they are checked before they get there.
  ! is_public _next || check_files
  # A change that was cut off may have left the edge running with no site.
  ! is_public _next || is_public . || { remove_edge; need_ports; }
  serve _next && return 0
  serve _before >/dev/null 2>&1 || { echo 'The proxy took neither the change nor what it had before.'; exit 2; }
  fail 'The proxy did not take the change, so it was undone.'
}

write_files() {
  put Caddyfile "$caddyfile" && put _edge "$edge" && put _roots "$root_certificates" && convert_sites || return 1
  for gone in $replaces; do rm -f "$gone.public.site" "$gone.login" "$gone.snippet"; done
  rm -f "$stack.public.site" "$stack.snippet" _unknown.site
  if [ -z "$user" ]; then rm -f "$stack.login"
  elif [ -n "${HALLVI_SITE_PASSWORD-}" ]; then
    hash=$(printf '%s\n' "$HALLVI_SITE_PASSWORD" | caddy hash-password) || fail 'Caddy could not hash the password.'
    put "$stack.login" "$user $hash" || return 1
  elif [ -n "$site" ] && [ ! -e "$stack.login" ]; then fail 'The server no longer has the password of this site. Set it again, or turn it off.'
  fi
  for name in $(echo "$site" | sed -n '1s/^# domains://p'); do
    holder=$(grep -l "^http://$name {" ./*.public.site 2>/dev/null | sed 's,^[.]/,,; s/[.].*//')
    [ -z "$holder" ] || fail "The server already serves $name, for $holder. Send this again to see what it would replace."
  done
  [ -z "$site" ] || { put "$stack.public.site" "$site" && put "$stack.snippet" "$snippet"; } || return 1
  put _domains " $(cat ./*.public.site 2>/dev/null | sed -n 's/^# domains: //p' | tr '\n' ' ')" || return 1
  ! is_public . || put _unknown.site "$unknown_site"
}

# Before there was an edge, the proxy held the ports itself, and a site's file began "one.example, two.example {".
convert_sites() {
  rm -f _public.ports
  for old in *.tls.site; do
    [ -e "$old" ] || continue
    names=$(sed -n '1s/[,{]//gp' "$old")
    { echo "# domains: $names"
      for name in $names; do printf %s "$plain_site" | sed "s/DOMAIN/$name/; s/STACK/${old%.tls.site}/"; done
    } >"${old%.tls.site}.public.site" && rm "$old" || return 1
  done
}

check_files() {
  reply=$(caddy validate -c /etc/caddy/_next/Caddyfile 2>&1) ||
    fail "Caddy does not accept it: $(echo "$reply" | tail -n 1 | sed 's,/etc/caddy/_next/,,g; s/ import chain.*//')"
}

caddy() { docker run --rm -i --network none -v "$proxy:/etc/caddy" "$proxy_image" caddy "$@"; }

is_public() { [ -e "$1/_public.ports" ] || ls "$1"/*.public.site >/dev/null 2>&1; }

files_in() { (cd "$1" && ls -d Caddyfile _edge _roots _domains _public.ports ./*.login ./*.snippet 2>/dev/null; ls -d ./*.site 2>/dev/null); }

# copy_files FROM TO: what a site imports arrives before it, and goes after it.
copy_files() {
  for file in $(files_in "$1"); do
    cmp -s "$1/$file" "$2/$file" || { cp "$1/$file" "$2/$file.new" && mv -f "$2/$file.new" "$2/$file"; } || return 1
  done
}

serve() {
  ls "$1"/*.public.site >/dev/null 2>&1 || remove_edge
  for file in *.site; do [ -e "$1/$file" ] || rm -f "$file"; done
  copy_files "$1" . || return 1
  for file in $(files_in .); do [ -e "$1/$file" ] || rm -f "$file"; done
  kind=publish run_proxy && run_edge
}

need_ports() {
  cat /proc/net/tcp /proc/net/tcp6 2>/dev/null | awk '$4 == "0A" && $2 ~ /:(0050|01BB)$/ { taken = 1 } END { exit taken }' && return 0
  ss -Hltnp '( sport = :80 or sport = :443 )' 2>/dev/null
  fail 'Another program on the server is using port 80 or 443. Stop it, or move it to other ports.'
}

. ../lib/home.sh
. ../lib/lock.sh
. ./container.sh

# It takes seconds, and other applications depend on its not being stopped half way.
trap '' TERM
change
