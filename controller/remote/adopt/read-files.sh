# Changes nothing. Prints a line for each path on its input: "file" and its bytes in base64, or why there are none.
is_in_closed_folder() {
  folder=$1
  until [ -e "$folder" ]; do folder=$(dirname "$folder"); done
  [ ! -x "$folder" ]
}

while IFS= read -r path; do
  if [ -f "$path" ] && [ -r "$path" ]; then
    if [ "$(wc -c <"$path")" -gt 1000000 ]; then echo large; else echo "file $(base64 <"$path" | tr -d '\n')"; fi
  elif [ -e "$path" ] || is_in_closed_folder "$path"; then echo closed
  else echo missing
  fi
done
