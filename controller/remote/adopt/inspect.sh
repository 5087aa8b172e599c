# Changes nothing. Prints what a Compose project is made of, as lines of a word and its text. They hold its secrets.
: "${project:?}"
. ../lib/containers.sh
. ../lib/plan.sh
stack=$project

print_containers() {
  for id in $ids; do
    docker inspect -f 'container {{json .}}' "$id" || exit 1
    # With containerd's store, the image of a container can be gone once its tag has moved.
    for image in $(docker inspect -f '{{.Image}} {{.Config.Image}}' "$id"); do
      docker image inspect -f "image {\"name\":\"$image\",\"id\":{{json .Id}},\"env\":{{json (index .Config \"Env\")}}}" "$image" 2>/dev/null
    done
  done
  docker ps -a --format '{{.Label "com.docker.compose.project"}}:{{.Networks}}' | awk -F : -v own="$project" '$1 != own { print "joined", $2 }'
}

# Without git, which a server may lack, and which refuses another user's working tree.
print_checkout() {
  top=$folder
  until [ -r "$top/.git/HEAD" ]; do case $top in /*/*) top=${top%/*} ;; *) return 0 ;; esac; done
  head=$(cat "$top/.git/HEAD") && ref=${head#ref: }
  [ "$ref" = "$head" ] || head=$(cat "$top/.git/$ref" 2>/dev/null || awk -v ref="$ref" '$2 == ref { print $1 }' "$top/.git/packed-refs")
  printf '%s %s\n' top "$top" commit "$head"
}

print_launchers() {
  grep -rlsF -- "$folder" /etc/systemd/system /etc/cron.d /etc/crontab /etc/rc.local "$HOME/.config/systemd/user" | sed 's/^/launcher /'
  ! crontab -l 2>/dev/null | grep -qF -- "$folder" || echo 'launcher your crontab'
}

print_hallvi_stack() {
  current=$(cat current) && read_plan "./starts/$current/plan" || exit 1
  printf '%s %s\n' start "$current" release "$release" newest "$(tail -n 1 good)" web "$web" port "$port" \
    jobs "$jobs" health "$([ "$healthy" != 23 ] || printf %s "$health_path")"
}

echo "home $HOME"
ids=$(containers -a) || exit 1
[ -n "$ids" ] || exit 0
print_containers
folder=$(docker inspect -f '{{index .Config.Labels "com.docker.compose.project.working_dir"}}' "$(echo "$ids" | head -n 1)")
if cd "$HOME/.hallvi/apps/$project" 2>/dev/null && [ -e current ]; then print_hallvi_stack
elif [ -n "$folder" ]; then print_checkout; print_launchers
fi
exit 0
