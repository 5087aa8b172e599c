# Reads paths from its input, and prints for each a checksum of what the release has there, or "absent".
: "${stack:?}" "${release:?}"
cd "$HOME/.hallvi/apps/$stack/releases/$release" || exit 1
while IFS= read -r path; do
  if [ -e "./$path" ]; then find "./$path" -type f -exec cksum {} + -perm -100 -print | LC_ALL=C sort | cksum; else echo absent; fi
done
