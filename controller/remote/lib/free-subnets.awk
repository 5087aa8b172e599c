# Reads words, some of which are addresses or subnets in use, and prints the first 64 free /24 subnets of `ranges`.
# Addresses are counted in blocks of 256, which keeps every number small enough for any awk.

# Sets bits to a word's prefix length, and first and last to the blocks that it covers. macOS writes 10.0.0.0/8 as "10".
function parse(word,    halves, bytes, count, size) {
  if (word !~ "^[0-9]+([.][0-9]+)*(/[0-9]+)?$") return 0
  split(word, halves, "/")
  count = split(halves[1], bytes, ".")
  bits = halves[2] == "" ? 8 * count : halves[2] + 0
  size = 1
  for (count = bits; count < 24; count++) size *= 2
  first = bytes[1] * 65536 + bytes[2] * 256 + bytes[3]
  first -= first % size
  last = first + size - 1
  return 1
}

function is_free(block,    at) {
  for (at = 1; at <= used; at++) if (block >= used_first[at] && block <= used_last[at]) return 0
  return 1
}

# A route wider than /8 is part of a default route, such as a VPN's 0.0.0.0/1.
{ for (at = 1; at <= NF; at++) if (parse($at) && bits >= 8) { used_first[++used] = first; used_last[used] = last } }

END {
  count = split(ranges, range, " ")
  for (at = 1; at <= count; at++) {
    if (!parse(range[at]) || bits > 24) continue
    for (block = first; block <= last && printed < 64; block++) {
      if (!is_free(block)) continue
      printf "%d.%d.%d.0/24\n", block / 65536, block / 256 % 256, block % 256
      printed++
    }
  }
}
