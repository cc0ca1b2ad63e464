import { risk } from '../../table/effects';
import type { Program, Table } from '../../table/program';
import { UNKNOWN } from '../../word';

const DELETES_DATA = "can delete a database's data";

const COMPUTED_COMMAND = new RegExp(`^(?:(?:migrate|migration|db|database) |\\w+:)?${UNKNOWN}`);

/** Risky with the arguments that match. Each match is a risk of its own, so a pattern covers only the one it names. */
function deletesData(pattern: RegExp, more?: Program): Program {
  const global = new RegExp(`(?<![\\w:.-])(?:${pattern.source})(?![\\w:-])`, 'gi');
  return {
    style: 'exact',
    ...more,
    // Flags can stand between a command's words, and SQL can come on the standard input.
    inspect: ({ operands, flags, afterUnknown }, context) => {
      const written = flags.map(({ name, value = '' }) => `${name} ${value}`);
      const certain = operands.filter((_, at) => !afterUnknown.includes(at));
      const text = [operands.join(' '), certain.join(' '), ...written, context.position.stdin ?? ''].join(' ; ');
      const name = context.part.invocations.at(-1)?.name ?? '';
      for (const [match] of text.matchAll(global)) risk(context, `${name} ${match.toLowerCase()}`, DELETES_DATA);
    },
  };
}

/** The same for a migration tool. Its first operand is a command, so a computed one is risky too. */
function migrator(pattern: RegExp, more?: Program): Program {
  const row = deletesData(pattern, more);
  return {
    ...row,
    inspect: (args, context, commands) => {
      row.inspect?.(args, context, commands);
      const words = args.operands.filter((_, at) => at > 0 || !args.afterUnknown.includes(0)).slice(0, 2);
      if (COMPUTED_COMMAND.test(words.join(' ')))
        risk(context, `${context.part.invocations.at(-1)?.name ?? ''} …`, DELETES_DATA);
    },
  };
}

const RAILS =
  /db:(?:drop|reset|(?:test:)?purge|setup|rollback|truncate_all|seed:replant|(?:schema|structure|fixtures):load|migrate:(?:reset|down|redo))(?::\w+)?|version=0/;
const SQL =
  /drop\s+(?:database|schema|table|owned|keyspace|column)|alter\s+table\s+\S+\s+drop(?!\s+(?:constraint|index|column))|truncate|delete\s+from/;

/** For Maven and Gradle. */
export const BUILD_GOALS = deletesData(/flyway:?(?:clean|undo)|liquibase:?(?:dropAll|rollback\w*)/);
export const ENTITY_FRAMEWORK = deletesData(/database (?:drop|update 0)/);

const sqlClient = deletesData(SQL, { values: '-c|--command -e|--execute -q|-Q|--query' });
const MIGRATES_DOWN = /drop|down(?:-to)?|reset|rollback|redo/;
const MYSQL_PASSWORD = { attached: '-p', switches: 'ABCfNstv' };

/** Tools that migrate databases, and the clients of databases. */
export const DATABASES: Table = {
  prisma: migrator(/migrate reset|db execute|--force-reset|--accept-data-loss/),
  'drizzle-kit': migrator(/drop|--force/),
  supabase: migrator(/db reset|migration down|--no-backup|(?:projects|branches) delete/, {
    outside: /^ (?!init |migration new )\S/,
    secrets: { when: { 'link|push|pull|dump': { flags: '-p' } } },
  }),
  'artisan sail payload': migrator(/migrate:(?:fr|ref|res|ro)\w*|db:w\w*/),
  'console symfony': migrator(/d\w*:(?:d|s)\w*:d\w*|d\w*:f\w*:l\w*/),
  wp: deletesData(/db (?:reset|drop|clean|import)|site empty/, { runsAnything: 'eval' }),
  rails: migrator(RAILS, { runsAnything: 'runner' }),
  rake: migrator(RAILS, { goals: true }),
  'manage.py django-admin django': migrator(/flush|reset_db|reset_schema|zero/),
  'alembic flask aerich': migrator(/downgrade/),
  knex: migrator(/migrate:(?:rollback|down)/),
  'sequelize|sequelize-cli': migrator(/db:(?:drop|(?:migrate|seed):undo(?::all)?)/),
  'typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm mikro-orm ace': migrator(
    /schema:(?:drop|fresh)|migration:(?:revert|down|fresh|refresh|reset|rollback)|db:(?:wipe|truncate)/,
  ),
  mix: { ...migrator(/ecto\.(?:drop|reset|rollback)|ash\.reset/), interprets: 'run', runsAnything: 'eval, cmd, do' },
  'dotnet-ef': ENTITY_FRAMEWORK,
  'diesel sqlx sea-orm-cli': migrator(
    /(?:database|db) (?:drop|reset)|migrat\w+ (?:revert|redo|fresh|refresh|reset|down)/,
  ),
  'flyway liquibase atlas': deletesData(/clean|undo|drop-?all|rollback[\w-]*|migrate down/),
  'dbmate migrate node-pg-migrate db-migrate': deletesData(MIGRATES_DOWN),
  // A coding agent has the same name.
  goose: deletesData(MIGRATES_DOWN, { runsAnything: true }),
  'dropdb dropuser': { risk: DELETES_DATA },
  pg_restore: { risky: { '-c|--clean': DELETES_DATA } },
  mongorestore: deletesData(/--drop/, { secrets: { flags: '-p' } }),
  'mysqladmin mariadb-admin': deletesData(/drop/, {
    secrets: { ...MYSQL_PASSWORD, when: { password: { operands: 0 } } },
  }),
  'duckdb clickhouse-client cockroach turso': sqlClient,
  psql: { ...sqlClient, neverSuggest: true },
  'mysql mariadb': { ...sqlClient, neverSuggest: true, secrets: MYSQL_PASSWORD },
  sqlite3: { ...sqlClient, runsAnything: true },
  sqlcmd: { ...sqlClient, secrets: { flags: '-P -p' } },
  cqlsh: { ...sqlClient, secrets: { flags: '-p' } },
  wrangler: deletesData(new RegExp(`(?:d1|kv namespace|r2 bucket) delete|${SQL.source}`), {
    network: true,
    outside: /^ (?!dev |types )\S/,
  }),
  firebase: deletesData(/firestore:(?:databases:)?delete|database:remove/, { network: true, outside: true }),
  heroku: deletesData(/pg:(?:reset|backups:restore)|(?:addons|apps):destroy/, {
    network: true,
    runsAnything: 'run, local:run',
    outside: true,
  }),
  'mongosh mongo': deletesData(/[\w.]*\.(?:dropDatabase|drop|deleteMany|remove)/, {
    neverSuggest: true,
    secrets: { flags: '-p' },
  }),
  'redis-cli valkey-cli': deletesData(/flushall|flushdb/, {
    neverSuggest: true,
    secrets: {
      flags: '-a',
      input: /auth\s|requirepass|setuser/,
      when: { auth: { last: true }, setuser: { after: /^[<>#]/ } },
    },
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
