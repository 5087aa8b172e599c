eval "set -- ${arguments:?}"
# -I keeps a json.py in the session's folder from being imported.
python3 -I -c "$(cat ./files.py)" "$@"
