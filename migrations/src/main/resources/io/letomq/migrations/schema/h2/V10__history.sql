-- The view history. PostgreSQL's script explains it.

create view store_history as
select substring(q.name from 31) as queue, w.*,
       -- The cast gives the JSON of a string, with its quotes and escapes.
       coalesce(q.filter, stringdecode(regexp_replace(cast((w.properties format json)."_LETO_HISTORY" as varchar), '^"|"$', ''))) as departure
from store_queues q
join store_waiting w on w.queue_id = q.id
where q.origin = 'HISTORY' and q.name like '$.history.%';

create view history as
select queue, coalesce(nullif(cast(regexp_substr(departure, '[^ ]+', 1, 4) as bigint), 0), position) as position,
       address, message_id, correlation_id, protocol, priority,
       store_time(enqueued_ms) as enqueued_at, store_time(expires_ms) as expires_at, store_time(deliver_ms) as deliver_at,
       delivery_count, size,
       regexp_replace(
         coalesce(properties, '{}'), ',"_LETO_HISTORY":"([^"\\]|\\.)*+"|(?<=\{)"_LETO_HISTORY":"([^"\\]|\\.)*+",?', '') format json as properties,
       body, store_text(payload_kind, body) as body_text, cast(null as varchar) as prepared_xid,
       coalesce(nullif(cast(regexp_substr(departure, '[^ ]+', 1, 6) as bigint), 0), id) as id,
       store_time(cast(regexp_substr(departure, '[^ ]+', 1, 1) as bigint)) as left_at,
       regexp_substr(departure, '[^ ]+', 1, 2) as outcome,
       nullif(regexp_replace(departure, '^([^ ]+ ){6}', ''), '') as left_by
from store_history;

comment on view history is 'A row for each message that has left a queue whose address has the setting history.';
