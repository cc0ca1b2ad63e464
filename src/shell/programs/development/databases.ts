import { risk } from '../../table/effects';
import type { Program, Table } from '../../table/program';
import { UNKNOWN } from '../../word';

const DELETES_DATA = "can delete a database's data";

const COMPUTED_COMMAND = new RegExp(`^(?:(?:migrate|migration|db|database) |\\w+:)?${UNKNOWN}`);

/** Risky with the arguments that match. Each match is a risk of its own, so a pattern covers only the one it names. */
function wipes(pattern: RegExp, more?: Program): Program {
  const global = new RegExp(`(?<![\\w:.-])(?:${pattern.source})(?![\\w:-])`, 'gi');
  return {
    style: 'exact',
    ...more,
    // Flags can stand between a command's words, and SQL can come on the standard input.
    inspect: ({ operands, flags, afterUnknown }, context) => {
      const written = flags.map(({ name, value = '' }) => `${name} ${value}`);
      const certain = operands.filter((_, at) => !afterUnknown.includes(at));
      const text = [operands.join(' '), certain.join(' '), ...written, context.position.stdin ?? ''].join(' ; ');
      const name = context.part.calls.at(-1)?.name ?? '';
      for (const [match] of text.matchAll(global)) risk(context, `${name} ${match.toLowerCase()}`, DELETES_DATA);
    },
  };
}

/** The same for a tool that takes a command first, where a client takes an address. A computed one could be any. */
function migrates(pattern: RegExp, more?: Program): Program {
  const row = wipes(pattern, more);
  return {
    ...row,
    inspect: (args, context, commands) => {
      row.inspect?.(args, context, commands);
      const words = args.operands.filter((_, at) => at > 0 || !args.afterUnknown.includes(0)).slice(0, 2);
      if (COMPUTED_COMMAND.test(words.join(' ')))
        risk(context, `${context.part.calls.at(-1)?.name ?? ''} …`, DELETES_DATA);
    },
  };
}

const RAILS =
  /db:(?:drop|reset|(?:test:)?purge|setup|rollback|truncate_all|seed:replant|(?:schema|structure|fixtures):load|migrate:(?:reset|down|redo))(?::\w+)?|version=0/;
const SQL =
  /drop\s+(?:database|schema|table|owned|keyspace|column)|alter\s+table\s+\S+\s+drop(?!\s+(?:constraint|index|column))|truncate|delete\s+from/;

/** For Maven and Gradle. */
export const BUILD_GOALS = wipes(/flyway:?(?:clean|undo)|liquibase:?(?:dropAll|rollback\w*)/);
export const ENTITY_FRAMEWORK = wipes(/database (?:drop|update 0)/);

const sqlClient = wipes(SQL, { values: '-c|--command -e|--execute -q|-Q|--query' });
const MIGRATES_DOWN = /drop|down(?:-to)?|reset|rollback|redo/;
const MYSQL_PASSWORD = { attached: '-p', switches: 'ABCfNstv' };

/** Tools that migrate databases, and the clients of databases. */
export const DATABASES: Table = {
  prisma: migrates(/migrate reset|db execute|--force-reset|--accept-data-loss/),
  'drizzle-kit': migrates(/drop|--force/),
  supabase: migrates(/db reset|migration down|--no-backup|(?:projects|branches) delete/, {
    secrets: { when: { 'link|push|pull|dump': { flags: '-p' } } },
  }),
  'artisan sail payload': migrates(/migrate:(?:fr|ref|res|ro)\w*|db:w\w*/),
  'console symfony': migrates(/d\w*:(?:d|s)\w*:d\w*|d\w*:f\w*:l\w*/),
  wp: wipes(/db (?:reset|drop|clean|import)|site empty/, { runsAnything: 'eval' }),
  rails: migrates(RAILS, { runsAnything: 'runner' }),
  rake: migrates(RAILS, { goals: true }),
  'manage.py django-admin django': migrates(/flush|reset_db|reset_schema|zero/),
  'alembic flask aerich': migrates(/downgrade/),
  knex: migrates(/migrate:(?:rollback|down)/),
  'sequelize|sequelize-cli': migrates(/db:(?:drop|(?:migrate|seed):undo(?::all)?)/),
  'typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm mikro-orm ace': migrates(
    /schema:(?:drop|fresh)|migration:(?:revert|down|fresh|refresh|reset|rollback)|db:(?:wipe|truncate)/,
  ),
  mix: migrates(/ecto\.(?:drop|reset|rollback)|ash\.reset/),
  'dotnet-ef': ENTITY_FRAMEWORK,
  'diesel sqlx sea-orm-cli': migrates(
    /(?:database|db) (?:drop|reset)|migrat\w+ (?:revert|redo|fresh|refresh|reset|down)/,
  ),
  'flyway liquibase atlas': wipes(/clean|undo|drop-?all|rollback[\w-]*|migrate down/),
  'dbmate migrate node-pg-migrate db-migrate': wipes(MIGRATES_DOWN),
  // A coding agent has the same name.
  goose: wipes(MIGRATES_DOWN, { runsAnything: true }),
  'dropdb dropuser': { risk: DELETES_DATA },
  pg_restore: { risky: { '-c|--clean': DELETES_DATA } },
  mongorestore: wipes(/--drop/, { secrets: { flags: '-p' } }),
  'mysqladmin mariadb-admin': wipes(/drop/, { secrets: { ...MYSQL_PASSWORD, when: { password: { operands: 0 } } } }),
  'duckdb clickhouse-client cockroach turso': sqlClient,
  psql: { ...sqlClient, neverSuggest: true },
  'mysql mariadb': { ...sqlClient, neverSuggest: true, secrets: MYSQL_PASSWORD },
  sqlite3: { ...sqlClient, runsAnything: true },
  sqlcmd: { ...sqlClient, secrets: { flags: '-P -p' } },
  cqlsh: { ...sqlClient, secrets: { flags: '-p' } },
  wrangler: wipes(new RegExp(`(?:d1|kv namespace|r2 bucket) delete|${SQL.source}`), { network: true }),
  firebase: wipes(/firestore:(?:databases:)?delete|database:remove/, { network: true }),
  heroku: wipes(/pg:(?:reset|backups:restore)|(?:addons|apps):destroy/, {
    network: true,
    runsAnything: 'run, local:run',
  }),
  'mongosh mongo': wipes(/[\w.]*\.(?:dropDatabase|drop|deleteMany|remove)/, {
    neverSuggest: true,
    secrets: { flags: '-p' },
  }),
  'redis-cli valkey-cli': wipes(/flushall|flushdb/, {
    neverSuggest: true,
    secrets: { flags: '-a', when: { auth: { last: true }, setuser: { after: /^[<>#]/ } } },
  }),
  'keydb-cli redis-benchmark': { secrets: { flags: '-a' } },
  'mysqldump mysqlsh mysqlimport mysqlcheck mysqlshow mysqlbinlog mysqlpump': { secrets: MYSQL_PASSWORD },
  'mariadb-dump mycli': { secrets: MYSQL_PASSWORD },
  'mongodump mongoexport mongoimport mongostat mongotop mongofiles': { secrets: { flags: '-p' } },
  'cypher-shell couchbase-cli beeline hdbsql': { secrets: { flags: '-p' } },
  'bcp osql isql tsql mssql-cli': { secrets: { flags: '-P -p' } },
  'sqlplus sql expdp impdp rman sqlldr': { secrets: { after: /^(?:userid=)?\w+\/(?!.*\.sql$)/ } },
  influx: { secrets: { flags: '-t' } },
  vsql: { secrets: { flags: '-w' } },
};
