# Prints a line for each table in a dump of PostgreSQL or MySQL: its rows, its database and its name, with tabs between.
function begin(name) {
  # TimescaleDB's own tables change as a dump is loaded. Its chunks hold the data.
  if (table != "" && (table !~ /^_timescaledb_/ || table ~ /_chunk$/ && table ~ /^_timescaledb_internal/)) printf "%.0f\t%s\t%s\n", rows, database, table
  table = name
  rows = 0
}
copying { if ($0 == "\\.") copying = 0; else rows++; next }
/^COPY .* FROM stdin;$/ { sub(/^COPY /, ""); sub(/( \(.*\))? +FROM stdin;$/, ""); begin($0); copying = 1; next }
/^-- Database ".*" dump$/ { begin(""); database = substr($0, 14, length($0) - 19); next }
/^-- Current Database: `/ { begin(""); database = substr($0, 23, length($0) - 23); next }
/^-- Dumping data for table `/ { begin(substr($0, 28, length($0) - 28)); next }
/^INSERT INTO / { rows++ }
END { begin("") }
