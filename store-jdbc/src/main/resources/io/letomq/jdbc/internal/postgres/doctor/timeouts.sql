-- reset_val is what a session starts with, whatever this transaction has set.
select 'NOTE', format('This role has %s. The broker sets its own timeouts, so these apply only while it connects and to ''leto db query''.',
    string_agg(format('%s of %s ms', name, reset_val), ', ' order by name)),
  array_agg(format('alter role %I in database %I set %s = 0', session_user, current_database(), name) order by name)
from pg_settings
where name in ('statement_timeout', 'lock_timeout', 'idle_in_transaction_session_timeout', 'idle_session_timeout', 'transaction_timeout')
  and reset_val <> '0'
having count(*) > 0;
