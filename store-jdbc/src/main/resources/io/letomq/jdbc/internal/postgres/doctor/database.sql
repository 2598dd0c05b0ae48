select 'WARNING', format('This is PostgreSQL %s. Leto is tested on 15 and later, so upgrade the server.', current_setting('server_version')),
  null::text[]
where current_setting('server_version_num')::integer < 150000
union all
select 'ERROR', format('The encoding is %s, which cannot hold every message. Make a database in UTF8, and put it in store.url.',
    current_setting('server_encoding')),
  array[format('create database %I owner %I encoding ''UTF8'' locale ''C'' template template0', current_database() || '_utf8', current_user)]
where current_setting('server_encoding') <> 'UTF8'
union all
select 'ERROR', 'Transactions of this role are read-only, so the broker waits.',
  array[format('alter role %I in database %I set default_transaction_read_only = off', session_user, current_database())]
where current_setting('default_transaction_read_only')::boolean
union all
select 'ERROR', 'This server is a replica, and the broker waits for a primary. Put the primary in store.url.', null
where pg_is_in_recovery();
