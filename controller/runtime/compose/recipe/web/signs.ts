/** What the ordinary names of services and images, and the numbers of ports, say about who answers visitors. */

/** Matches one of these as a whole word of a name, such as `worker` in `mail-worker-2`. */
const anyWord = (words: string) => new RegExp(`(^|[-_.])(${words.trim().split(/\s+/).join('|')})\\d*($|[-_.])`, 'i');
/** Matches a name that is one of these, or ends in it. */
const lastWord = (words: string) => new RegExp(`(^|[-_.])(${words.trim().split(/\s+/).join('|')})$`, 'i');

/** `caddy` for `docker.io/library/caddy:2`. */
export const imageName = (image = ''): string => image.split('@')[0]?.split('/').at(-1)?.split(':')[0] ?? '';

export const proxyImage =
  /^(nginx(-unprivileged|-proxy)?|openresty|httpd|caddy(-docker-proxy)?|traefik|haproxy|envoy|kong|swag|https-portal)$/;
export const proxyName = lastWord(
  '(nginx|caddy|traefik|haproxy|envoy)([-_]proxy)? gateway ingress edge reverse[-_]?proxy ^proxy',
);

export const frontName = lastWord('web webapp webserver webui www website front-?end front ui client');
export const applicationName = lastWord('app application server rails django laravel nextjs');
export const apiName = lastWord('api back-?end');
/** These have pages or ports of their own, and are seldom the way in. */
export const sideName = anyWord('admin docs metrics monitor(ing)? streaming ws websockets? realtime e2e tests? mock');
export const workerName = anyWord(
  'workers? sidekiq celery beat cron scheduler queue consumer runners? jobs? tasks? backups? agent bot ddns',
);

/** They look after an application, and are the site only where there is nothing else. */
export const tool =
  anyWord(`adminer phpmyadmin pgadmin pgweb mongo-express redis-commander redisinsight kafka-ui kafdrop
  flower portainer dozzle grafana kibana prometheus alertmanager jaeger zipkin swagger-ui storybook`);

/** Never the site, whatever their ports. Databases, caches and queues are in `isBackingImage`. */
export const supporting = anyWord(`mailhog mailpit mailcatcher maildev smtp4dev inbucket smtp postfix exporter cadvisor
  logstash fluentd fluent-bit promtail loki tempo (otel|opentelemetry)-collector zookeeper redpanda mosquitto mssql solr qdrant
  localstack azurite gotenberg tika browserless selenium clamav imgproxy certbot acme-companion watchtower autoheal
  cloudflared socket-proxy`);
export const databaseName = lastWord('db database postgres(ql)? mysql mariadb mongo(db)? redis valkey cache broker');

/** Base images that expose no port. */
export const bareImage =
  /^(docker\.io\/(library\/)?)?(scratch|alpine|busybox|debian|ubuntu|node|bun|python|ruby|golang|rust|eclipse-temurin|openjdk|gcr\.io\/distroless\/.*)(:|@|$)/;

/** The usual ports of mail, DNS, SSH, databases, brokers, games and the like. */
export const otherProtocols = new Set([
  21, 22, 23, 25, 53, 110, 143, 389, 445, 465, 587, 636, 853, 993, 995, 1025, 1433, 1521, 1883, 1935, 2181, 2222, 3306,
  3389, 3478, 4222, 5432, 5671, 5672, 5900, 6379, 6432, 6543, 6881, 8883, 9042, 9092, 11211, 25565, 25575, 27015, 27017,
  50051,
]);
/** The proxy speaks plain HTTP to the web service. */
export const tlsPorts = new Set([443, 8443, 9443]);
/** Where a server that has TLS on an unusual port has the same pages without. */
export const plainTwins = new Map([
  [8443, 8080],
  [9443, 9000],
]);
/** Images whose usual Compose file leaves out the port that has their pages in plain HTTP. */
export const pagePorts = new Map([
  ['portainer', 9000],
  ['portainer-ce', 9000],
  ['portainer-ee', 9000],
]);
/** Debuggers and live reload. An application may use one for HTTP, so they count where there is no other port. */
export const developmentPorts = new Set([2345, 5005, 5678, 5858, 9003, 9229, 9230, 24678, 35729]);
export const usualWebPorts = new Set([80, 3000, 4000, 5000, 8000, 8080]);
