/** HTTP clients. */
import { type Effect, type Programs, type Rule, readsIf } from '../invocation.ts';
import { optionsOf } from '../options.ts';
import { writeTo } from '../paths.ts';
import { sqlEffect } from './sql.ts';

const curlBodies = '-d --data --data-raw --data-binary --data-urlencode --json -F --form -T --upload-file';
const curlFiles = '-o --output -D --dump-header -c --cookie-jar --trace --trace-ascii --stderr';

/** What an application makes again by itself, and the settings behind Caddy's admin port. */
const holdsNoData = /[^/]\/(?:caches?|sessions?|logout|locks?|_search\/scroll)(?:[/?]|$)|:2019\//;

/** In a search engine or a document store, the same words name an index. */
const storeAddress = /:(?:9200|7700|8108|6333|5984)\/(?!_search\/)/;

const isDisposable = (url: string) => holdsNoData.test(url) && !storeAddress.test(url);

const curl: Rule = ({ args, place }) => {
  const valued = `${curlBodies} ${curlFiles} -X --request -H -u -w -A -e -m -b -x -K -r -E --header --write-out`;
  const { has, values, words } = optionsOf(args, valued);
  const method = values('-X --request').at(-1)?.text.toUpperCase() ?? 'GET';
  const bodies = values(curlBodies);
  const deletes =
    (method === 'DELETE' && !(words.length > 0 && words.every(isDisposable))) ||
    words.some((url) => url.includes('_delete_by_query')) ||
    bodies.some((body) => sqlEffect(body) === 'deletes-rows');
  const sends = !/^(?:GET|HEAD|OPTIONS)$/.test(method) || (bodies.length > 0 && !has('-G --get'));
  return [
    deletes ? 'deletes-rows' : readsIf(!sends && !has('-O --remote-name --remote-name-all -K --config -Q --quote')),
    ...values(curlFiles).map(({ text }): Effect => (text === '-' ? 'reads' : writeTo(place, text))),
  ];
};

export const httpClients: Programs = {
  curl,
  wget: ({ args, place }) => {
    const { has, values } = optionsOf(args, '-O -o -a -T -t -U -P --output-document --header --method');
    const files = values('-O --output-document');
    const sends = has('--post-data --post-file --method -o -a -e --output-file --save-cookies');
    return [
      readsIf(!sends && (files.length > 0 || has('--spider'))),
      ...files.map(({ text }): Effect => (text === '-' ? 'reads' : writeTo(place, text))),
    ];
  },
};
