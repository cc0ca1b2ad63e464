import { type Program, risk, type Table } from '../program';

const DELETES_DATA = "can delete a database's data";

/** Risky with the arguments that match. Each match is a risk of its own, so a pattern covers only the one it names. */
function wipes(pattern: RegExp, more?: Program): Program {
  const global = new RegExp(`(?<![\\w:.-])(?:${pattern.source})(?![\\w:-])`, 'gi');
  return {
    style: 'exact',
    ...more,
    // Flags can stand between a command's words, and SQL can come on the standard input.
    inspect: ({ operands, flags, afterUnknown }, scene) => {
      const written = flags.map(({ name, value = '' }) => `${name} ${value}`);
      const certain = operands.filter((_, at) => !afterUnknown.includes(at));
      const text = [operands.join(' '), certain.join(' '), ...written, scene.place.stdin ?? ''].join(' ; ');
      const name = scene.part.calls.at(-1)?.name ?? '';
      for (const [match] of text.matchAll(global)) risk(scene, `${name} ${match.toLowerCase()}`, DELETES_DATA);
    },
  };
}

const SQL = /drop\s+(?:database|schema|table|owned|keyspace|column)|truncate|delete\s+from/;

export const ENTITY_FRAMEWORK = wipes(/database (?:drop|update 0)/);

/** Tools that migrate databases, and the clients of databases. */
export const DATABASES: Table = {
  prisma: wipes(/migrate reset|db execute|--force-reset|--accept-data-loss/),
  'drizzle-kit': wipes(/drop|--force/),
  supabase: wipes(/db reset|migration down|--no-backup|(?:projects|branches) delete/),
  'artisan sail': wipes(/migrate:(?:fr|ref|res|ro)\w*|db:w\w*/),
  'console symfony': wipes(/d\w*:(?:d|s)\w*:d\w*|d\w*:f\w*:l\w*/),
  wp: wipes(/db (?:reset|drop|clean|import)|site empty/),
  'rails rake': wipes(
    /db:(?:drop|reset|purge|setup|rollback|truncate_all|seed:replant|(?:schema|structure|fixtures):load|migrate:(?:reset|down|redo))(?::\w+)?|version=0/,
  ),
  'manage.py django-admin django': wipes(/flush|reset_db|reset_schema|zero/),
  'alembic flask aerich': wipes(/downgrade/),
  knex: wipes(/migrate:(?:rollback|down)/),
  'sequelize|sequelize-cli': wipes(/db:(?:drop|(?:migrate|seed):undo(?::all)?)/),
  'typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm mikro-orm ace': wipes(
    /schema:(?:drop|fresh)|migration:(?:revert|down|fresh|refresh|reset|rollback)|db:(?:wipe|truncate)/,
  ),
  mix: wipes(/ecto\.(?:drop|reset|rollback)|ash\.reset/),
  'dotnet-ef': ENTITY_FRAMEWORK,
  'diesel sqlx sea-orm-cli': wipes(/(?:database|db) (?:drop|reset)|migrat\w+ (?:revert|redo|fresh|refresh|reset|down)/),
  'flyway liquibase atlas': wipes(/clean|undo|drop-?all|rollback[\w-]*|migrate down/),
  'dbmate migrate node-pg-migrate db-migrate': wipes(/drop|down|reset|rollback|redo/),
  'dropdb dropuser': { risk: DELETES_DATA },
  pg_restore: { risky: { '-c|--clean': DELETES_DATA } },
  mongorestore: wipes(/--drop/),
  'mysqladmin mariadb-admin': wipes(/drop/),
  'psql mysql mariadb sqlite3 duckdb sqlcmd cqlsh clickhouse-client cockroach turso': wipes(SQL, {
    values: '-c|--command -e|--execute -q|-Q|--query',
  }),
  'mongosh mongo': wipes(/[\w.]*\.(?:dropDatabase|drop|deleteMany|remove)/),
  'redis-cli valkey-cli': wipes(/flushall|flushdb/),
};
