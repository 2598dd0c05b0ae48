-- messages.id.

create alias store_message_id deterministic for 'io.letomq.migrations.schema.H2Functions.messageId';

create or replace view store_waiting as
select e.queue_id, e.position, e.delivery_count, e.expires_ms, e.inline_size + coalesce(e.large_size, 0) as size,
       coalesce(e.address, s.address) as address, coalesce(e.message_id, s.message_id) as message_id,
       coalesce(e.correlation_id, s.correlation_id) as correlation_id, coalesce(e.protocol, s.protocol) as protocol,
       coalesce(e.priority, s.priority) as priority, coalesce(e.enqueued_ms, s.enqueued_ms) as enqueued_ms,
       coalesce(e.deliver_ms, s.deliver_ms) as deliver_ms, coalesce(e.properties, s.properties) as properties,
       coalesce(e.payload_kind, s.payload_kind) as payload_kind,
       case
         -- A query runs in the broker's own heap.
         when coalesce(e.payload_kind, s.payload_kind) = 'NONE' or e.large_size > 4 * 1024 * 1024 then null
         else coalesce(e.rendered, s.rendered, store_payload(
           coalesce(e.content, s.content),
           (select array_agg(c.content order by c.chunk_index) from store_chunks c where c.large_id = e.large_id),
           coalesce(e.payload_offset, s.payload_offset), coalesce(e.payload_length, s.payload_length)))
       end as body,
       coalesce(e.shared_id, store_message_id(e.header)) as id
from store_entries e
left join store_shared_messages s on s.id = e.shared_id
where e.spill_epoch = 0;

create or replace view messages as
select q.name as queue, w.position, w.address, w.message_id, w.correlation_id, w.protocol, w.priority,
       store_time(w.enqueued_ms) as enqueued_at, store_time(w.expires_ms) as expires_at, store_time(w.deliver_ms) as deliver_at,
       w.delivery_count, w.size, coalesce(w.properties, '{}') format json as properties,
       w.body, store_text(w.payload_kind, w.body) as body_text,
       (select min(xid) from store_branch_acks a where a.queue_id = q.id and a.position = w.position) as prepared_xid,
       w.id
from store_queues q
join store_waiting w on w.queue_id = q.id
where q.origin <> 'HISTORY';

comment on view messages is 'A row for each durable message in each queue.';
