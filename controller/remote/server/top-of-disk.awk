# Reads /proc/self/mountinfo, and prints where the disk that holds `folder` was first mounted.
!($3 in top) { top[$3] = $5 }
($5 == "/" || index(folder "/", $5 "/") == 1) && length($5) >= longest { longest = length($5); disk = $3 }
END { print top[disk] }
