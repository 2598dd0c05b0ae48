select severity, format('%s is off, so %s.', name, harm), array[format('alter system set %s = on', name), 'select pg_reload_conf()']
from (values
  ('ERROR', 'fsync', 'a power cut can lose confirmed messages and corrupt the database'),
  ('WARNING', 'full_page_writes', 'a power cut can corrupt the database, unless its file system never writes part of a page')
) settings (severity, name, harm)
where not current_setting(name)::boolean
union all
select 'ERROR', format('A crash would empty the unlogged %s. Mending that rewrites them, and the broker waits meanwhile.', string_agg(name, ', ')),
  array_agg(format('alter table %s set logged', name))
from (${relations}) ours where relpersistence = 'u' having count(*) > 0
union all
select 'NOTE', 'synchronous_commit is off. The broker turns it on for itself, but a crash can undo an application''s last transactions with what they sent.',
  array[format('alter database %I set synchronous_commit = on', current_database()),
    format('alter role %I in database %I set synchronous_commit = on', session_user, current_database())]
where current_setting('synchronous_commit') = 'off';
