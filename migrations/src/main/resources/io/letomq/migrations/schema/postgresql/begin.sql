set transaction isolation level read committed;

do $$
begin
  perform set_config(name, '0', true) from pg_settings where name in ('statement_timeout', 'transaction_timeout', 'lock_timeout');
  -- A process that freezes must not keep its locks.
  perform set_config('idle_in_transaction_session_timeout', '30s', true);
  -- One change of this schema at a time.
  perform pg_advisory_xact_lock(hashtext('leto'), hashtext('${schema}'));
  -- The application's statements queue behind one that waits for a table's lock, so it gives up soon.
  perform set_config('lock_timeout', '200ms', true);
end $$;
