-- The views leave out the queues that hold history. Only PostgreSQL has the function receive.

create or replace view queues as
select q.name, q.address, lower(q.routing_type) as routing_type, q.filter,
       (select count(*) from store_entries e where e.spill_epoch = 0 and e.queue_id = q.id) as depth,
       store_time((
         select min(coalesce(e.enqueued_ms, s.enqueued_ms))
         from store_entries e left join store_shared_messages s on s.id = e.shared_id
         where e.spill_epoch = 0 and e.queue_id = q.id)) as oldest_enqueued_at
from store_queues q
where q.origin <> 'HISTORY';

create or replace view addresses as
select a.name, a.anycast, a.multicast, q.name as queue, lower(q.routing_type) as routing_type, q.filter
from store_addresses a
left join store_queues q on q.address = a.name and q.origin <> 'HISTORY';

comment on view queues is 'The durable queues.';
comment on view addresses is 'The addresses, with a row for each durable queue that is bound to one.';
