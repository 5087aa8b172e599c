# What the filters of `snapshots` can use. $history has the server's runs, a line each.
# Variables: $history
def runs: [$history | split("\n")[] | fromjson? | objects];
def tagged($tag): map(select(any(.tags[]?; . == $tag))) | sort_by(.time);
def tag($name): first(.tags[]? | select(startswith($name + "=")) | ltrimstr($name + "=")) // null;
def seconds: .time[:19] + "Z" | fromdate;
def is_future: seconds > now + 600;
def restorable: tagged("backup") + tagged("safety") + tagged("unread") | sort_by(.time);
# What "latest" chooses from. Programs of format 1 tagged a backup before they had read it back.
def usable: [runs[] | select(.kind == "backup" and (.text | contains("could not be read back"))).copy] as $unread
  | tagged("backup") | map(select(is_future or (.id[:8] | IN($unread[])) | not));
