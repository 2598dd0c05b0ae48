-- The views that applications and DBAs may rely on. Each statement can be run again.
--
-- They call no functions, because a server with a binary log lets only its administrator make any.
-- The algorithm temptable keeps a view from being edited.

set names utf8mb4 collate utf8mb4_bin, sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION';

-- A row for each entry of a pack, with what its summary says, and one with nulls for any other entry.
create or replace algorithm = merge view store_members as
select e.queue_id, e.lane, e.position - coalesce(e.pack_index + e.span - cast(p.n as signed), 0) as position, e.moved_by, e.delivery_count,
       e.expires_ms, e.shared_id, e.large_id, e.large_size, e.header, coalesce(p.id, e.shared_id) as id,
       coalesce(p.size, e.inline_size) as inline_size, p.content_offset, p.header_length,
       coalesce(e.address, s.address) as address,
       coalesce(json_unquote(nullif(p.message_id, 'null')), e.message_id, s.message_id) as message_id,
       coalesce(json_unquote(nullif(p.correlation_id, 'null')), e.correlation_id, s.correlation_id) as correlation_id,
       coalesce(e.protocol, s.protocol) as protocol, coalesce(e.priority, s.priority) as priority,
       coalesce(p.enqueued_ms, e.enqueued_ms, s.enqueued_ms) as enqueued_ms, coalesce(e.deliver_ms, s.deliver_ms) as deliver_ms,
       if(e.span is null, coalesce(e.properties, s.properties), p.properties) as properties,
       coalesce(p.payload_kind, e.payload_kind, s.payload_kind) as payload_kind,
       coalesce(p.payload_offset, e.payload_offset, s.payload_offset) as payload_offset,
       coalesce(p.payload_length, e.payload_length, s.payload_length) as payload_length,
       coalesce(e.rendered, s.rendered) as rendered, coalesce(e.content, s.content) as content
from store_entries e
left join store_shared_messages s on s.id = e.shared_id
-- The lines of the summary become arrays of strings.
join json_table(if(e.span is null, '[[]]', concat('[["', replace(replace(replace(replace(
  trim(trailing '\n' from s.properties), '\\', '\\\\'), '"', '\\"'), '\t', '","'), '\n', '"],["'), '"]]')), '$[*]' columns (
  n for ordinality, id bigint path '$[0]', enqueued_ms bigint path '$[1]', content_offset integer path '$[2]',
  size integer path '$[3]', header_length integer path '$[4]',
  payload_kind varchar(16) character set utf8mb4 collate utf8mb4_bin path '$[5]',
  payload_offset bigint path '$[6]', payload_length bigint path '$[7]',
  message_id longtext character set utf8mb4 collate utf8mb4_bin path '$[8]',
  correlation_id longtext character set utf8mb4 collate utf8mb4_bin path '$[9]',
  properties longtext character set utf8mb4 collate utf8mb4_bin path '$[10]')) p
where e.spill_epoch = 0 and (e.span is null or p.n > e.pack_index and p.n <= e.pack_index + e.span);

-- A large body is shown up to 4 MiB, which is sixteen chunks. Joining them with group_concat would
-- cut the body short at the reader's group_concat_max_len.
create or replace algorithm = merge view store_waiting as
select e.queue_id, e.position, e.moved_by, e.delivery_count, e.expires_ms, e.inline_size + coalesce(e.large_size, 0) as size,
       e.address, e.message_id, e.correlation_id, e.protocol, e.priority, e.enqueued_ms,
       e.deliver_ms, coalesce(e.properties, '{}') as properties,
       e.payload_kind,
       case when e.payload_kind <> 'NONE' and coalesce(e.large_size, 0) <= 4 * 1024 * 1024
         then coalesce(e.rendered, substring(
           if(e.large_id is null, e.content, concat_ws('', e.content,
             (select content from store_chunks where large_id = e.large_id and chunk_index = 0),
             (select content from store_chunks where large_id = e.large_id and chunk_index = 1),
             (select content from store_chunks where large_id = e.large_id and chunk_index = 2),
             (select content from store_chunks where large_id = e.large_id and chunk_index = 3),
             (select content from store_chunks where large_id = e.large_id and chunk_index = 4),
             (select content from store_chunks where large_id = e.large_id and chunk_index = 5),
             (select content from store_chunks where large_id = e.large_id and chunk_index = 6),
             (select content from store_chunks where large_id = e.large_id and chunk_index = 7),
             (select content from store_chunks where large_id = e.large_id and chunk_index = 8),
             (select content from store_chunks where large_id = e.large_id and chunk_index = 9),
             (select content from store_chunks where large_id = e.large_id and chunk_index = 10),
             (select content from store_chunks where large_id = e.large_id and chunk_index = 11),
             (select content from store_chunks where large_id = e.large_id and chunk_index = 12),
             (select content from store_chunks where large_id = e.large_id and chunk_index = 13),
             (select content from store_chunks where large_id = e.large_id and chunk_index = 14),
             (select content from store_chunks where large_id = e.large_id and chunk_index = 15))),
           coalesce(e.content_offset, 0) + e.payload_offset + 1, e.payload_length))
       end as body,
       -- A header starts with the id: seven bits a byte, low bits first.
       coalesce(e.id, cast((ascii(substring(e.header, 1, 1)) & 127)
         + if(ascii(substring(e.header, 1, 1)) < 128, 0, ((ascii(substring(e.header, 2, 1)) & 127) << 7)
         + if(ascii(substring(e.header, 2, 1)) < 128, 0, ((ascii(substring(e.header, 3, 1)) & 127) << 14)
         + if(ascii(substring(e.header, 3, 1)) < 128, 0, ((ascii(substring(e.header, 4, 1)) & 127) << 21)
         + if(ascii(substring(e.header, 4, 1)) < 128, 0, ((ascii(substring(e.header, 5, 1)) & 127) << 28)
         + if(ascii(substring(e.header, 5, 1)) < 128, 0, ((ascii(substring(e.header, 6, 1)) & 127) << 35)
         + if(ascii(substring(e.header, 6, 1)) < 128, 0, ((ascii(substring(e.header, 7, 1)) & 127) << 42)
         + if(ascii(substring(e.header, 7, 1)) < 128, 0, ((ascii(substring(e.header, 8, 1)) & 127) << 49)
         + if(ascii(substring(e.header, 8, 1)) < 128, 0, ((ascii(substring(e.header, 9, 1)) & 127) << 56))))))))) as signed)) as id
from store_members e;

-- Bytes are text if they survive a conversion there and back.
create or replace algorithm = merge view store_shown as
select q.name as queue, q.id as queue_id, q.queue_key, q.origin, q.filter, w.position, w.position - coalesce(w.moved_by, 0) - q.id as serial,
       w.address, w.message_id, w.correlation_id, w.protocol, w.priority,
       timestamp '1970-01-01 00:00:00.000' + interval least(greatest(w.enqueued_ms, 0), 253402300799999) * 1000 microsecond as enqueued_at,
       timestamp '1970-01-01 00:00:00.000' + interval least(greatest(w.expires_ms, 0), 253402300799999) * 1000 microsecond as expires_at,
       timestamp '1970-01-01 00:00:00.000' + interval least(greatest(w.deliver_ms, 0), 253402300799999) * 1000 microsecond as deliver_at,
       w.delivery_count, w.size, w.properties, w.body,
       replace(case
         when w.payload_kind = 'UTF16LE' then
           if(cast(convert(w.body using utf16le) as binary) = w.body, convert(convert(w.body using utf16le) using utf8mb4), null)
         when w.payload_kind = 'UTF8' or w.payload_kind = 'BYTES' and locate(x'00', w.body) = 0 then
           if(cast(convert(w.body using utf8mb4) as binary) = w.body, convert(w.body using utf8mb4), null)
       end, convert(x'00' using utf8mb4), convert(x'efbfbd' using utf8mb4)) as body_text,
       w.id
from store_queues q
straight_join store_waiting w on w.queue_id = q.id;

create or replace algorithm = merge view messages as
select queue, position, address, message_id, correlation_id, protocol, priority, enqueued_at, expires_at, deliver_at,
       delivery_count, size, properties, body, body_text,
       (select min(xid) from store_branch_acks a where a.queue_id = m.queue_id and a.position = m.position) as prepared_xid,
       id,
       lower(concat(
         (select convert(left(content, 8) using utf8mb4) from store_records where space = 'store' and record_key = 'node-id'),
         '-', lpad(hex(queue_key), 8, '0'), '-', hex(serial + 4611686018427387904))) as receipt
from store_shown m
where origin <> 'HISTORY' and not exists (select 1 from store_claims c where c.queue_key = m.queue_key and c.serial = m.serial);

-- PostgreSQL's script V10 explains the hidden queues, and the words of a departure.
create or replace algorithm = merge view store_history as
select m.*, coalesce(filter, json_unquote(json_extract(properties, '$._LETO_HISTORY'))) as departure
from store_shown m
where origin = 'HISTORY' and queue like '$.history.%';

create or replace algorithm = merge view history as
select substring(queue, 31) as queue, coalesce(nullif(cast(substring_index(substring_index(departure, ' ', 4), ' ', -1) as signed), 0), position) as position,
       address, message_id, correlation_id, protocol, priority, enqueued_at, expires_at, deliver_at, delivery_count, size,
       json_remove(properties, '$._LETO_HISTORY') as properties, body, body_text, cast(null as char) as prepared_xid,
       coalesce(nullif(cast(substring_index(substring_index(departure, ' ', 6), ' ', -1) as signed), 0), id) as id, cast(null as char) as receipt,
       timestamp '1970-01-01 00:00:00.000' + interval cast(substring_index(departure, ' ', 1) as signed) * 1000 microsecond as left_at,
       substring_index(substring_index(departure, ' ', 2), ' ', -1) as outcome,
       nullif(substring(departure, char_length(substring_index(departure, ' ', 6)) + 2), '') as left_by
from store_history;

create or replace algorithm = temptable view queues as
select q.name, q.address, lower(q.routing_type) as routing_type, q.filter,
       -- A claim on a message that its consumer has already settled stands for no entry.
       cast(greatest(0,
         (select coalesce(sum(coalesce(span, 1)), 0) from store_entries e where e.spill_epoch = 0 and e.queue_id = q.id)
         - (select count(*) from store_claims c where c.queue_key = q.queue_key and not exists (
             select 1 from store_records where space = 'settled-receipts'
               and record_key = cast(lower(concat(lpad(hex(c.queue_key), 8, '0'), '-', hex(c.serial + 4611686018427387904))) as binary)))
       ) as signed) as depth,
       (select timestamp '1970-01-01 00:00:00.000' + interval least(greatest(min(m.enqueued_ms), 0), 253402300799999) * 1000 microsecond
        from store_members m where m.queue_id = q.id) as oldest_enqueued_at
from store_queues q
where q.origin <> 'HISTORY';

create or replace algorithm = temptable view addresses as
select convert(a.name using utf8mb4) /*M! collate utf8mb4_nopad_bin */ /*!80000 collate utf8mb4_0900_bin */ as name,
       a.anycast, a.multicast, q.name as queue, lower(q.routing_type) as routing_type, q.filter
from store_addresses a
left join store_queues q on cast(q.address as binary) = a.name and q.origin <> 'HISTORY';

create or replace algorithm = temptable view nodes as
select node_name as name, 'live' as role, epoch, committed_at as last_seen_at
from store_lease
where not released and may_be_connected and quiet_ms < lease_ms
union all
select s.node_name, 'standby', o.epoch, s.last_seen_at
from store_standbys s, store_owner o
where s.last_seen_at > utc_timestamp(6) - interval s.lease_ms * 1000 microsecond;

create or replace algorithm = temptable view prepared_transactions as
select xid, timestamp '1970-01-01 00:00:00.000' + interval least(greatest(prepared_ms, 0), 253402300799999) * 1000 microsecond as prepared_at, sends, acks
from store_branches;

-- A row's properties are a JSON array: the sender's properties, then an object of headers. Its message
-- id is a UUID made of sent_ms and id. A record that a migration brought is a row of nulls.
create or replace algorithm = temptable view outbox as
select concat('ID:', lower(insert(insert(insert(insert(
         concat(hex(sent_ms << 16 | 1 << 60 | 4096), hex(id | 1 << 63)), 21, 0, '-'), 17, 0, '-'), 13, 0, '-'), 9, 0, '-'))) as message_id,
       address,
       if(json_type(json_extract(properties, '$[1].routing_type')) = 'STRING', json_unquote(json_extract(properties, '$[1].routing_type')), null) as routing_type,
       correlation_id,
       if(json_type(json_extract(properties, '$[1].group_id')) = 'STRING', json_unquote(json_extract(properties, '$[1].group_id')), null) as group_id,
       if(json_type(json_extract(properties, '$[1].type')) = 'STRING', json_unquote(json_extract(properties, '$[1].type')), null) as type,
       if(json_type(json_extract(properties, '$[1].reply_to')) = 'STRING', json_unquote(json_extract(properties, '$[1].reply_to')), null) as reply_to,
       if(json_type(json_extract(properties, '$[1].content_type')) = 'STRING', json_unquote(json_extract(properties, '$[1].content_type')), null) as content_type,
       duplicate_id, priority,
       timestamp '1970-01-01 00:00:00.000' + interval least(greatest(sent_ms, 0), 253402300799999) * 1000 microsecond as sent_at,
       timestampdiff(microsecond, '1970-01-01', utc_timestamp(3)) / 1000000 - sent_ms / 1000 as age,
       timestamp '1970-01-01 00:00:00.000' + interval least(greatest(nullif(expires_ms, 0), 0), 253402300799999) * 1000 microsecond as expires_at,
       timestamp '1970-01-01 00:00:00.000' + interval least(greatest(nullif(deliver_ms, 0), 0), 253402300799999) * 1000 microsecond as deliver_at,
       length(content) as size, json_extract(properties, '$[0]') as properties, content as body,
       if(cast(convert(content using utf8mb4) as binary) = content and (is_text or locate(x'00', content) = 0),
          convert(content using utf8mb4), null) as body_text
from store_outbox
union all
select null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null
from store_records where space = 'outbox';
