# In a container, as root. Takes an owner and a folder.
mkdir -p "$2" && chown -hR "$1" "$2"
