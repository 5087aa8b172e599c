/** A template in Coolify's format, for the shop's image. It uses most of what that format adds to Compose. */
export const shopTemplate = `# documentation: https://shop.example
# slogan: A shop.
# port: 3000

services:
  api:
    build: .
    environment:
      - SERVICE_URL_API_3000
  shop:
    build: .
    environment:
      - SERVICE_URL_SHOP_3000
      - ORIGIN=$SERVICE_URL_SHOP
      - DOMAIN=\${SERVICE_FQDN_SHOP}
      - API=$SERVICE_URL_API
      - DATABASE=postgres://$DB_USER:$SERVICE_PASSWORD_DB@$SERVICE_NAME_DB/$DB_NAME
      - PRICE=$$5
    volumes:
      - uploads:/uploads
      - type: bind
        source: ./etc/greeting
        target: /etc/shop.conf
        content: |
          greeting = $NOT_A_VARIABLE
      - { type: bind, source: ./themes, target: /themes, is_directory: true }
  db:
    image: local/node:1
    command: "true"
    exclude_from_hc: true
    environment:
      - DB_USER=$SERVICE_USER_DB
      - DB_NAME=\${DB_NAME:-orders}
      - DB_POOL=\${DB_POOL:?5}
`;
