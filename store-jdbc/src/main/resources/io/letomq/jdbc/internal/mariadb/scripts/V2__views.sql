-- The views that applications and DBAs may rely on. Each statement can be run again.
--
-- They call no functions, because a server with a binary log lets only its administrator make any.
-- The algorithm temptable keeps a view from being edited.

set names utf8mb4 collate utf8mb4_bin, sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION';

create or replace algorithm = temptable view role_limits as
select convert(role using utf8mb4) as role, action, patterns from store_role_limits;

-- By the name that logged in. Code that runs with its definer's rights is not told the caller's roles.
create or replace algorithm = merge view store_limits_in_force as
select action, regex from store_role_limits
where role = cast(left(user(), char_length(user()) - char_length(substring_index(user(), '@', -1)) - 1) as binary);

-- The views reach queues only through these ids, so no condition of a reader's ever sees a hidden row.
create or replace algorithm = temptable view store_readable_queues as
select q.id from store_queues q left join store_limits_in_force l on l.action = 'read'
where l.regex is null or concat('.', if(q.origin = 'HISTORY', substring(q.name, 31), q.name)) collate utf8mb4_bin regexp l.regex;

-- A row for each entry of a pack, with what its summary says, and one with nulls for any other entry.
create or replace algorithm = merge view store_members as
select e.queue_id, e.lane, e.due_ms, e.position as row_position,
       e.position - coalesce(e.pack_index + e.span - cast(p.n as signed), 0) as position, e.moved_by, e.delivery_count,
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
from store_entries e force index (primary, store_entries_shared)
left join store_shared_messages s force index (primary) on s.id = e.shared_id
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
select e.queue_id, e.lane, e.due_ms, e.row_position, e.position, e.position - coalesce(e.moved_by, 0) - e.queue_id as serial,
       e.delivery_count, e.expires_ms, e.inline_size + coalesce(e.large_size, 0) as size,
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
select w.queue_id, w.lane, w.due_ms, w.row_position, w.position, w.serial,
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
       (select min(xid) from store_branch_acks a where a.queue_id = w.queue_id and a.position = w.position) as prepared_xid,
       w.id,
       lower(concat(
         (select convert(left(content, 8) using utf8mb4) from store_records where space = 'store' and record_key = 'node-id'),
         '-', lpad(hex(w.queue_id & 4294967295), 8, '0'), '-', hex(w.serial + 4611686018427387904))) as receipt
from store_waiting w;

-- Lanes follow each other in the order of delivery, and no condition of a reader's sees an entry of a hidden queue.
-- Both need the entries to be read last. MySQL keeps to that only in an outer join, and coalesce stops any
-- condition from turning it into an inner one.
create or replace algorithm = merge view store_listed as
select q.name as queue, q.queue_key, q.origin, q.filter,
       coalesce(m.position) as position, coalesce(m.serial) as serial, coalesce(m.address) as address,
       coalesce(m.message_id) as message_id, coalesce(m.correlation_id) as correlation_id, coalesce(m.protocol) as protocol,
       coalesce(m.priority) as priority, coalesce(m.enqueued_at) as enqueued_at, coalesce(m.expires_at) as expires_at,
       coalesce(m.deliver_at) as deliver_at, coalesce(m.delivery_count) as delivery_count, coalesce(m.size) as size,
       coalesce(m.properties) as properties, coalesce(m.body) as body, coalesce(m.body_text) as body_text,
       coalesce(m.prepared_xid) as prepared_xid, coalesce(m.id) as id, coalesce(m.receipt) as receipt
from store_readable_queues r
straight_join store_queues q force index (primary) on q.id = r.id
-- A list that depends on the queue is never buffered for a join.
straight_join json_table(concat('[9, 8, 7, 6, 5, 4, 3, 2, 1, 0, 10]', left(q.id, 0)), '$[*]' columns (lane integer path '$')) l
left join store_shown m on m.queue_id = q.id and m.lane = l.lane
where coalesce(m.row_position) is not null;

-- NOT EXISTS could become a hash join, which reads ahead and loses the order.
create or replace algorithm = merge view messages as
select queue, position, address, message_id, correlation_id, protocol, priority, enqueued_at, expires_at, deliver_at,
       delivery_count, size, properties, body, body_text, prepared_xid, id, receipt
from store_listed m
where origin <> 'HISTORY' and (select 1 from store_claims c where c.queue_key = m.queue_key and c.serial = m.serial) is null;

-- PostgreSQL's script V10 explains the hidden queues, and the words of a departure.
create or replace algorithm = merge view store_history as
select m.*, coalesce(filter, json_unquote(json_extract(properties, '$._LETO_HISTORY'))) as departure
from store_listed m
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

-- What the broker counts for its tallies.
create or replace algorithm = merge view store_keyed_rows as
select queue_id, lane, due_ms, position, coalesce(span, 1) as entries, coalesce(enqueued_ms, (
         select min(m.enqueued_ms) from store_members m
         where m.queue_id = e.queue_id and m.lane = e.lane and m.due_ms = e.due_ms and m.row_position = e.position)) as oldest_ms
from store_entries e force index (primary)
where spill_epoch = 0;

create or replace algorithm = merge view store_unclaimed as
select queue_id, lane, due_ms, row_position, enqueued_ms from store_members m
where (select 1 from store_claims c
       where c.queue_key = cast(m.queue_id & 4294967295 as signed) and c.serial = m.position - coalesce(m.moved_by, 0) - m.queue_id) is null;

-- Each tally with the gap before it, and the gap at the end of each lane. A tally among claims is left to the next gap.
create or replace algorithm = temptable view store_stretches as
select s.queue_id, s.lane, s.entries, s.oldest_ms, claimed.first_key as first_claimed, claimed.last_key as last_claimed,
       coalesce(lag(s.last_key) over (partition by s.queue_id, s.lane order by s.last_key) + 1, 0) as gap_first, s.first_key - 1 as gap_last
from (
  select queue_id, lane, first_key, last_key, entries, oldest_ms from store_tallies
  union all
  select queue_id, lane, 9223372036854775807, 9223372036854775807, 0, null from store_occupied_lanes) s
left join (
  select q.id as queue_id, c.lane, min(if(c.lane = 10, c.due_ms, q.id + c.serial + c.moved_by)) as first_key,
         max(if(c.lane = 10, c.due_ms, q.id + c.serial + c.moved_by)) as last_key
  from store_placed_claims c join store_queues q on q.queue_key = c.queue_key
  group by q.id, c.lane) claimed on claimed.queue_id = s.queue_id and claimed.lane = s.lane
where (s.first_key <= claimed.last_key and s.last_key >= claimed.first_key) is not true;

-- Given an equality, a server would read all that it leads to. With ranges alone, it plans a read for each gap.
create or replace algorithm = merge view store_gap_rows as
select e.queue_id, e.lane, e.due_ms, e.position, e.span, e.enqueued_ms,
       if(s.lane = 10, e.due_ms, e.position) between s.first_claimed and s.last_claimed + 127 as may_be_claimed
from store_stretches s
straight_join store_entries e force index (primary)
  on e.spill_epoch between s.lane * 0 and s.queue_id * 0 and e.queue_id between s.queue_id and s.queue_id + 0 and e.lane between s.lane and s.lane + 0
  and e.due_ms between if(s.lane = 10, s.gap_first, 0) and if(s.lane = 10, s.gap_last, 0)
  and e.position between if(s.lane = 10, 0, s.gap_first) and if(s.lane = 10, 9223372036854775807, s.gap_last)
where s.gap_first <= s.gap_last;

create or replace algorithm = temptable view store_depths as
select queue_id, sum(entries) as depth, min(oldest_ms) as oldest_ms
from (
  select queue_id, entries, oldest_ms from store_stretches
  union all
  select queue_id,
         if(may_be_claimed, (
           select count(*) from store_unclaimed m
           where m.queue_id = g.queue_id and m.lane = g.lane and m.due_ms = g.due_ms and m.row_position = g.position), coalesce(span, 1)) as entries,

         if(may_be_claimed or enqueued_ms is null, (
           select min(m.enqueued_ms) from store_unclaimed m
           where m.queue_id = g.queue_id and m.lane = g.lane and m.due_ms = g.due_ms and m.row_position = g.position), enqueued_ms) as oldest_ms

  from store_gap_rows g) parts
group by queue_id;

create or replace algorithm = temptable view queues as
select q.name, q.address, lower(q.routing_type) as routing_type, q.filter, cast(coalesce(d.depth, 0) as signed) as depth,
       timestamp '1970-01-01 00:00:00.000' + interval least(greatest(d.oldest_ms, 0), 253402300799999) * 1000 microsecond as oldest_enqueued_at
from store_readable_queues r
straight_join store_queues q force index (primary) on q.id = r.id
left join store_depths d on d.queue_id = q.id
where q.origin <> 'HISTORY';

-- The limit keeps a reader's conditions out.
create or replace algorithm = temptable view addresses as
select convert(a.name using utf8mb4) /*M! collate utf8mb4_nopad_bin */ /*!80000 collate utf8mb4_0900_bin */ as name,
       a.anycast, a.multicast, q.name as queue, lower(q.routing_type) as routing_type, q.filter
from store_addresses a
left join store_queues q on cast(q.address as binary) = a.name and q.origin <> 'HISTORY'
left join store_limits_in_force l on l.action = 'read'
where l.regex is null or concat('.', coalesce(q.name, convert(a.name using utf8mb4))) collate utf8mb4_bin regexp l.regex
limit 9223372036854775807;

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
-- These messages are in no queue yet, so an account that may read only some queues sees none.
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
from store_outbox where not exists (select 1 from store_limits_in_force where action = 'read')
union all
select null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null
from store_records where space = 'outbox' and not exists (select 1 from store_limits_in_force where action = 'read');
