# Making the images of the deployment in use.
. ../release/docker.sh

build() {
  # An unchanged build must give the same image, so that its service is left running.
  # shellcheck disable=SC2086 # Service names are split into words.
  [ -z "$built" ] || BUILDX_NO_DEFAULT_ATTESTATIONS=1 BUILDKIT_PROGRESS=plain compose build $built
  for image in $pulled; do docker image inspect "$image" >/dev/null 2>&1 || docker pull "$image"; done
  # A tag can move, and a rollback must get the image that this release had.
  if [ -n "$web_source" ]; then
    docker pull -q "$web_source" || echo "Using the $web_source that the server has."
    docker tag "$web_source" "$(image_of "$web")"
  fi
}

# As after `compose down` and `docker image prune -a`.
lacks_images() {
  for pair in $own_images; do docker image inspect "${pair#*=}" >/dev/null 2>&1 || return 0; done
  return 1
}

rebuild() {
  echo "The images of release $release are gone from the server. Making them again from its files."
  build
}
