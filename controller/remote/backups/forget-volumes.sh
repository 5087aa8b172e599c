# With backups off, the volumes that the last backup had are no longer looked for.
: "${stack:?}"
rm -f "$HOME/.hallvi/apps/$stack/backups/volumes" || exit 1
printf '\n=> The application goes on without that data. The backups stay, and can still be restored.\n'
