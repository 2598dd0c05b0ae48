with lacking (needed, target) as (
  select 'usage', format('schema %I', '${schema}')
  from (${relations}) ours where relname = 'store_owner' and not has_schema_privilege(relnamespace, 'usage')
  union all
  select array_to_string(needed, ', '), string_agg(name, ', ' order by name)
  from (
    select *, case when relkind = 'v' or relname = '${history}' then '{select}' else '{select, insert, update, delete}' end::text[] as needed
    from (${relations}) ours where relname <> all ('${unneeded}')) ours
  where not (select bool_and(has_table_privilege(oid, each)) from unnest(needed) each)
  group by needed
  union all
  select 'execute', 'function ' || string_agg(format('%I.%I(%s)', '${schema}', proname, oidvectortypes(proargtypes)), ', ' order by proname)
  from pg_proc
  where pronamespace = to_regnamespace('"${schema}"') and proname = any ('${functions}') and not has_function_privilege(oid, 'execute')
  having count(*) > 0)
select 'ERROR', format('The role %I lacks rights that a broker needs.', current_user),
  array_agg(format('grant %s on %s to %I', needed, target, current_user))
from lacking having count(*) > 0;

with withheld (name, statement) as (
  select name, format('grant select on pg_catalog.%s to %I', name, current_user)
  from unnest(array['pg_stat_activity', 'pg_locks', 'pg_replication_slots', 'pg_prepared_xacts']) name
  where not has_table_privilege(name, 'select')
  union all
  select proname, format('grant execute on function pg_catalog.%s to %I', oid::regprocedure, current_user)
  from pg_proc
  where pronamespace = 'pg_catalog'::regnamespace and not has_function_privilege(oid, 'execute')
    and proname in ('pg_terminate_backend', 'pg_stat_get_activity', 'pg_lock_status', 'pg_get_replication_slots', 'pg_prepared_xact'))
select 'NOTE', format('The role may not use %s. The broker works, but a failover can take longer and its warnings say less.', string_agg(name, ', ')),
  array_agg(statement)
from withheld having count(*) > 0;

select 'WARNING', format('Another node logs in as %s. If it freezes within a commit, this one may not end its session and cannot take over.',
    string_agg(distinct quote_ident(usename), ', ')),
  array[format('grant pg_signal_backend to %I', session_user)]
from pg_stat_activity, (${relations}) ours
where datname = current_database() and application_name = 'leto' and relname = 'store_commits' and has_table_privilege(usesysid, ours.oid, 'insert')
  and not exists (
    select from unnest(array[current_user, session_user]) me where pg_has_role(me, usesysid, 'usage') or pg_has_role(me, 'pg_signal_backend', 'usage'))
having count(*) > 0;
