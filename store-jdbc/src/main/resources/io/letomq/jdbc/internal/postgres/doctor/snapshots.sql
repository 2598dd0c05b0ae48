-- The start of another role's transaction is hidden, so its id has to show its age. A young snapshot
-- takes on the id of any older transaction that is running, and is not to blame for that.
select 'WARNING', format('The session with pid %s (role %s, application "%s") has an old transaction open, so vacuum cannot free consumed messages. '
    || 'Ending the session rolls it back.', pid, usename, application_name),
  array[format('select pg_terminate_backend(pid) from pg_stat_activity where pid = %s and coalesce(backend_xid, backend_xmin) = %L', pid, horizon)]
from pg_stat_activity, coalesce(backend_xid, backend_xmin) horizon
where horizon is not null and pid <> pg_backend_pid() and usename is not null and datname = current_database()
  and pid not in (select pid from pg_stat_progress_vacuum)
  and coalesce(clock_timestamp() - xact_start > ${old_ms} * interval '1 ms',
    age(horizon) >= ${old_age} and (backend_xid is not null or not exists (
      select from pg_snapshot_xip(pg_current_snapshot()) running where running::xid = horizon)));

select 'WARNING', format('The prepared transaction %L of %s is unresolved since %s, so vacuum cannot free consumed messages. '
    || 'Have its transaction manager resolve it, or roll it back if that is sure to be the outcome.', gid, owner, date_trunc('second', prepared)),
  array[format('rollback prepared %L', gid)]
from pg_prepared_xacts where database = current_database() and clock_timestamp() - prepared > ${old_ms} * interval '1 ms';

select 'WARNING', format('The replication slot %s holds an old snapshot, so vacuum cannot free consumed messages. ', slot_name)
    || case when active then 'End the long query on its replica, or turn hot_standby_feedback off there.'
      else 'Start its replica, or drop it if that is gone for good.' end,
  case when not active then array[format('select pg_drop_replication_slot(%L)', slot_name)] end
from pg_replication_slots where age(xmin) >= ${old_age};
