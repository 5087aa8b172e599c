/** What a service is for, as far as its name and image tell. */

const backingImage =
  /(^|\/)(postgres(ql)?|postgis|pgvector|pgbouncer|timescaledb(-ha)?|cockroach|mysql|mariadb|mongo(db)?|redis(-stack)?(-server)?|valkey|keydb|dragonfly|memcached|rabbitmq|nats|(cp-)?kafka|clickhouse(-server)?|elasticsearch|opensearch|meilisearch|typesense|couchdb|cassandra|influxdb|etcd|minio)(:[^/]*|@.*)?$/;

/** A database, cache or queue. */
export const isBackingImage = (image: string | undefined): boolean => backingImage.test(image ?? '');

export const isNamedLikeOneShot = (name: string): boolean =>
  /(^|[-_.])(migrat(e|ions?|or)|init|setup|seed(er)?)($|[-_.])/i.test(name);
