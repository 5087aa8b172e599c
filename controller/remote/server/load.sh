# Prints the number of processors, then the load averages of 1, 5 and 15 minutes.
getconf _NPROCESSORS_ONLN 2>/dev/null || nproc
cat /proc/loadavg 2>/dev/null || sysctl -n vm.loadavg
