set transaction isolation level read committed;
set local statement_timeout = 0;

do $$
begin
  perform set_config(name, '0', true) from pg_settings where name in ('transaction_timeout', 'lock_timeout');
  -- A process that freezes must not keep its locks.
  perform set_config('idle_in_transaction_session_timeout', '30s', true);
  -- One change of this schema at a time.
  perform pg_advisory_xact_lock(hashtext('leto'), hashtext('${schema}'));
  -- The application's statements queue behind one that waits for a table's lock, so it gives up soon.
  perform set_config('lock_timeout', '200ms', true);
  -- What an administrator's upgrade adds must belong to the owner of the rest.
  perform set_config('role', pg_get_userbyid(relowner), true) from pg_class
  where relnamespace = to_regnamespace('${schema}') and relname = 'store_owner' and pg_get_userbyid(relowner) <> current_user
    and pg_has_role(relowner, 'usage') and has_schema_privilege(relowner, relnamespace, 'create');
end $$;
