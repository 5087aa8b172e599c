/** The tasks of frameworks and migration tools that erase a database. They are known by their words, whatever starts them. */
import { basename } from 'node:path/posix';
import type { Effect, Text } from '../invocation.ts';

const erasing = '(?:reset|drop|wipe|purge|truncate|nuke|destroy|erase|clear|flush|empty)';
const stored = '(?:db|database|data|schema|tables?)';

const tasks = [
  // As in db:reset, doctrine:schema:drop, `db drop`, reset_db and wipe-data.sh.
  `(?:\\S{0,40}:)?${stored}[ :_-]${erasing}(?:[:_.-]\\S{0,40})?`,
  `${erasing}[:_-](?:all[_-])?${stored}(?:\\.\\w+)?`,
  'db:(?:setup|rollback|(?:schema|structure):load|seed:(?:replant|undo\\S{0,5})|fixtures:load|migrate:(?:reset|redo|down|undo\\S{0,5}))',
  '(?:migrate|migration|migrations)[ :](?:reset|fresh|refresh|rollback|revert|redo|down|drop)',
  'ecto\\.(?:reset|drop|rollback)',
  'doctrine:fixtures:load',
  '--(?:accept-data-loss|force-reset)',
  '(?:manage\\.py|django-admin|django) flush',
  'migrate \\S{1,80} zero',
  '(?:alembic|db) downgrade',
  '(?:flyway|liquibase|dbmate|goose|migrate|diesel|sqlx)(?: \\S{1,300}){0,6} (?:clean|drop-?[aA]ll|drop|down|reset|rollback)',
  'drizzle-kit push(?: \\S{1,300}){0,6} --force',
  'wp(?: \\S{1,300}){0,3} (?:db (?:clean|import)|site empty)',
  'drush (?:sql[:-]drop|site[:-]install|si)',
  '(?:etcdctl|influx|rabbitmqctl|celery)(?: \\S{1,300}){0,4} (?:del|delete|reset|purge|purge_queue|delete_queue)',
].map((task) => new RegExp(` ${task} `));

export function taskEffect(program: string, args: Text[]): Effect {
  const line = ` ${[program, ...args.map(({ text }) => basename(text))].join(' ')} `;
  const onlyExplains = / --(?:help|dry-run|pretend) /.test(line);
  return !onlyExplains && tasks.some((task) => task.test(line)) ? 'deletes-rows' : 'changes';
}
