# The first file lists the folders of dumped databases. Each line of the second is "SIZE files/STORE/PATH".
FILENAME != "-" { dumped[$0 "/"] = 1; next }
/^[0-9]+ files\// && !/-(wal|shm|journal)$/ {
  path = substr($0, length($1) + 8)
  for (folder in dumped) if (index(path, folder) == 1) next
  store = path
  sub(/\/.*/, "", store)
  # Caches, logs and sessions come and go, and would hide the loss of the files beside them.
  if (tolower(substr(path, length(store) + 1)) ~ /\/[._]?(caches?|logs?|tmp|temp|sessions?)\/|\.log(\.[0-9]+)?(\.gz)?$/) next
  files[store]++
  bytes[store] += $1
  # PostgreSQL, InnoDB, MongoDB, LMDB, Lucene, LevelDB and RocksDB, ClickHouse
  if (path ~ /\/(PG_VERSION|ibdata1|WiredTiger|data\.mdb|segments_[0-9a-z]+|MANIFEST-[0-9]+|format_version\.txt)$/) is_live[store] = 1
}
END {
  for (store in files) printf "files\t%s\t%.0f\nbytes\t%s\t%.0f\n", store, files[store], store, bytes[store]
  printf "" >live
  for (store in is_live) print store >live
}
