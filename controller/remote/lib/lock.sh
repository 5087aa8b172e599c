# macOS has no flock. There the host is this computer, whose connection cannot drop and leave a job behind.
lock() { ! command -v flock >/dev/null || flock "$@"; }
