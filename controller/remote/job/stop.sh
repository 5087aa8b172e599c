. ./folder.sh
ask_to_stop
