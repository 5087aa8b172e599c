step=''
# step NAME [STATUS]: ends the step under way with STATUS, and begins the next unless NAME is empty.
step() {
  [ -z "$step" ] || printf '\n==> %s: %s after %s s\n' "$step" "${2:-done}" $(($(date +%s) - began))
  step=$1 began=$(date +%s)
  [ -z "$step" ] || echo "==> $step"
}
