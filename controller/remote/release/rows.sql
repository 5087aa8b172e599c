-- Prints a line for each table of a database, with its number of rows and a checksum of them, and one for each
-- sequence. Two versions of PostgreSQL print the same for the same data. An extension fills its own tables.
SET search_path = pg_catalog;
SET timezone = 'UTC';
SET datestyle = 'ISO';
SET intervalstyle = 'postgres';
SET bytea_output = 'hex';
SET extra_float_digits = 0;

SELECT CASE relkind
  WHEN 'S' THEN format('SELECT ''sequence'', last_value, is_called, %L FROM %s', label, oid::regclass)
  ELSE format(
    'SELECT ''table'', count(*), sum((''x'' || left(md5(ROW(%s)::text), 15))::bit(60)::bigint), %L FROM ONLY %s',
    (SELECT string_agg(quote_ident(attname), ', ' ORDER BY attname) FROM pg_attribute WHERE attrelid = it.oid AND attnum > 0 AND NOT attisdropped),
    label, oid::regclass)
  END
FROM (SELECT oid, relkind, relpersistence, relnamespace, current_database() || '.' || oid::regclass AS label FROM pg_class) AS it
WHERE relkind IN ('r', 'S') AND relpersistence <> 't'
  AND relnamespace NOT IN ('pg_catalog'::regnamespace, 'information_schema'::regnamespace)
  AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = it.oid AND deptype = 'e') \gexec

SELECT 'large objects', count(*), current_database() FROM pg_largeobject_metadata;
