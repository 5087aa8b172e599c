read -r _ ticks </proc/stat && echo "$ticks"
