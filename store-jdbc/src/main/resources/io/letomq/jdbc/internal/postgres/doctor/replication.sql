-- A sender that has a database serves change capture or a subscription, which is no copy to fail over to.
-- Naming the replicas also keeps such a client from standing in for one, as it could under '*'.
select 'WARNING', 'No replica is synchronous, so promoting one can lose confirmed messages. Once one is, every commit on this server waits for it.',
  array[format('alter system set synchronous_standby_names = %L', format('any 1 (%s)', string_agg(distinct quote_ident(r.application_name), ', '))),
    'select pg_reload_conf()']
from pg_stat_replication r join pg_stat_activity a using (pid)
where a.datname is null and r.application_name not in ('', 'pg_basebackup') and current_setting('synchronous_standby_names') = ''
having count(*) > 0
union all
select 'ERROR', 'Commits wait for a synchronous replica, and none is connected. Start it, or go on with a single copy.',
  array['alter system set synchronous_standby_names = ''''', 'select pg_reload_conf()']
where current_setting('synchronous_standby_names') <> '' and not exists (select from pg_stat_replication);

select case when kept > pg_size_bytes(current_setting('max_wal_size')) then 'WARNING' else 'NOTE' end,
  format('Nobody reads the replication slot %s, which keeps %s of WAL and will keep all that the broker writes. Start its reader, or drop it if that is gone for good.',
    slot_name, pg_size_pretty(kept)),
  array[format('select pg_drop_replication_slot(%L)', slot_name)]
from pg_replication_slots, pg_wal_lsn_diff(pg_current_wal_lsn(), restart_lsn) kept
where not active and restart_lsn is not null;
