while read -r name kb _; do case $name in Mem*) echo "$name $kb" ;; esac; done </proc/meminfo
