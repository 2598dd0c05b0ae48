select 'ERROR', format('The role may have %s connections. A live broker needs up to 7, and each standby or command 1.', rolconnlimit),
  array[format('alter role %I connection limit 10', rolname)]
from pg_roles where rolname = session_user and rolconnlimit between 0 and 6 and not rolsuper;

with others as (
  select count(*) as on_server, count(*) filter (where datname = current_database()) as in_database
  from pg_stat_activity where usename is not null and datname is not null and not (usename = session_user and application_name = 'leto'))
select 'WARNING', format('The database takes %s connections, and others have %s. A live broker needs up to 7.', datconnlimit, in_database),
  array[format('alter database %I connection limit %s', datname, greatest(datconnlimit, in_database) + 10)]
from others, pg_database where datname = current_database() and datconnlimit >= 0 and datconnlimit - in_database < 7 and not ${pooled}
union all
select 'WARNING', format('The server takes %s connections, and others have %s. A live broker needs up to 7. Raising the limit takes a restart.', usable, on_server),
  array[format('alter system set max_connections = %s', current_setting('max_connections')::integer + 10)]
from others, (
  select sum(setting::integer * case name when 'max_connections' then 1 else -1 end) as usable
  from pg_settings where name in ('max_connections', 'superuser_reserved_connections', 'reserved_connections')) slots
where usable - on_server < 7 and not ${pooled};

select 'WARNING', format('%s is off, so autovacuum does not free consumed messages.', name),
  array[format('alter system set %s = on', name), 'select pg_reload_conf()']
from unnest(array['autovacuum', 'track_counts']) name where not current_setting(name)::boolean
union all
select 'WARNING', format('Autovacuum is off for %s, so they keep growing.', string_agg(name, ', ')),
  array_agg(format('alter table %s reset (autovacuum_enabled)', name))
from (${relations}) ours, pg_options_to_table(reloptions)
where case when option_name = 'autovacuum_enabled' then not option_value::boolean end
having count(*) > 0;

select 'NOTE', format('The store takes %s. PostgreSQL does not tell how much disk is free, so watch that on its machine.',
  pg_size_pretty(sum(pg_total_relation_size(oid)))), null::text[]
from (${relations}) ours having count(*) > 0;
