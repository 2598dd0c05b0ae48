select 'NOTE', 'A pooler stands in between. That works, but commits cost the server more, and a killed node is replaced only after ha.lease. '
  || 'To avoid both, give store.url the server''s own port.', null::text[]
where ${pooled}
union all
select 'WARNING', format('A client has left the search path %s on a pooled session, where an application can take the store''s views for its own tables. '
  || 'Run RECONNECT on the pooler''s console.', setting), null
from pg_settings where ${pooled} and name = 'search_path' and source = 'session' and '${schema}' <> 'public' and setting ~ '\m${schema}\M';
