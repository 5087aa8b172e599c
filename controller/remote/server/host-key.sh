# Has a new server make host keys of its own, and prints the one to pin.
set -e
ssh-keygen -A >/dev/null
if [ -d /run/systemd/system ]; then systemctl try-reload-or-restart ssh; fi
cat /etc/ssh/ssh_host_ed25519_key.pub
