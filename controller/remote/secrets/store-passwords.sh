# Reads from its input the passwords that a rotation changes, and keeps them beside that deployment's secrets.
: "${stack:?}" "${start:?}"
umask 077
cd "$HOME/.hallvi/apps/$stack/starts/$start" && cat >passwords.new && mv passwords.new passwords
