# A fenced job leaves its empty folder for a day, so that a launch delayed in the network still finds it claimed.
. ./folder.sh
ask_to_stop
if [ -e "$job/fence" ]; then rm -f "$job"/*; else rm -rf "$job"; fi || exit 1
find "$jobs" -mindepth 1 -maxdepth 1 -type d -empty -mtime +0 -delete 2>/dev/null
true
