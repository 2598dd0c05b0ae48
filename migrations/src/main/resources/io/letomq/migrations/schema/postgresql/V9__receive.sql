-- The views messages and queues, which stay fast on a deep queue, and receive().
--
-- A view cannot turn JIT off, and compiling these would take longer than running them. So they have
-- bounds that exclude nothing, written as subqueries or repeated, and pass rows through arrays. Both make
-- the planner expect few rows.

-- The start of a query with a row for each entry. The source gives a row of store_entries as e, its shared
-- message as s, and a member of its pack as p.
create function ${schema}.store_unpacking(source text) returns text language sql immutable return $$
  select e.queue_id, e.lane, e.due_ms, e.position as row_position, e.xmax as deleter,
         e.position - coalesce(p.following, 0) as position, e.position - coalesce(p.following, e.moved_by, 0) as first_position,
         e.delivery_count, e.expires_ms, e.header, e.large_id, coalesce(p.id, e.shared_id) as id,
         coalesce(p.size, e.inline_size) + coalesce(e.large_size, 0) as size,
         coalesce(e.address, s.address) as address, coalesce(p.message_id, e.message_id, s.message_id) as message_id,
         coalesce(p.correlation_id, e.correlation_id, s.correlation_id) as correlation_id, coalesce(e.protocol, s.protocol) as protocol,
         coalesce(e.priority, s.priority) as priority, coalesce(p.enqueued_ms, e.enqueued_ms, s.enqueued_ms) as enqueued_ms,
         coalesce(e.deliver_ms, s.deliver_ms) as deliver_ms,
         case when e.span is null then coalesce(e.properties, s.properties) else p.properties end as properties,
         coalesce(p.payload_kind, e.payload_kind, s.payload_kind) as payload_kind,
         coalesce(p.content_offset + p.payload_offset, e.payload_offset, s.payload_offset) as payload_offset,
         coalesce(p.payload_length, e.payload_length, s.payload_length) as payload_length, coalesce(e.rendered, s.rendered) as rendered,
         coalesce(e.content, s.content) as content
  from $$ || source;

do $do$ begin
  execute 'create view ${schema}.store_unpacked as' || ${schema}.store_unpacking($$
    ${schema}.store_entries e
    left join lateral (
      select * from ${schema}.store_shared_messages s where e.shared_id is not null and s.id = e.shared_id offset 0) s on true
    left join lateral ${schema}.store_members(s.properties, e.pack_index, e.span) p on true
    where e.spill_epoch = 0$$);
end $do$;

create view ${schema}.store_unclaimed as
select * from ${schema}.store_unpacked m
where not exists (
  select from (
    select c.serial - c.span as before from ${schema}.store_claims c
    where c.queue_key = m.queue_id & 4294967295 and c.serial between m.first_position - m.queue_id and (m.first_position - m.queue_id) | 255
    order by c.serial limit 1) c
  where c.before < m.first_position - m.queue_id offset 0);

-- ORDER BY position LIMIT 20 stops early only if the planner knows that the rows come in that order, and
-- it cannot follow an index's order through the join with the queue's name, or into a pack. So each
-- lane is cut into slices of growing length, and an incremental sort orders one slice at a time.
--
-- That gives the order (queue, slice, position). The planner leaves a column out of an order if it
-- equals an expression without columns. So each row notes its slice in a setting, and messages asks
-- for the rows whose slice equals that setting, which is all of them. The window function is never
-- evaluated: it lets conditions on the queue and the lane in, and keeps that one out.
create view ${schema}.store_sliced as
select slices.queue, slices.lane, slices.slice, m.queue_id, m.position, m.first_position, m.delivery_count, m.expires_ms, m.header,
       m.large_id, m.id, m.size, m.address, m.message_id, m.correlation_id, m.protocol, m.priority, m.enqueued_ms, m.deliver_ms,
       m.properties, m.payload_kind, m.payload_offset, m.payload_length, m.rendered, m.content
from (
  select q.name as queue, q.id, lanes.lane, hop.slice, hop.length
  from ${schema}.store_readable_queues q, (values (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)) lanes (lane), lateral (
    with recursive hop (slice, length) as (
      select 0::bigint, 0
      union all
      select following.position, length + 128
      from (select * from hop limit 1) hop, lateral (
        select e.position from ${schema}.store_entries e
        where e.spill_epoch = 0 and e.queue_id = q.id and e.lane = lanes.lane and e.due_ms = 0 and e.position >= slice + length
        order by e.position limit 1) following)
    select * from hop where length > 0) hop
  where q.id + 0 between (select 0::bigint) and (select 9223372036854775807)
  order by queue, slice) slices,
  lateral (
    select * from ${schema}.store_unclaimed m
    where m.queue_id = slices.id and m.lane = slices.lane and m.due_ms = 0 and m.row_position between slice and slice + length - 1
      and m.queue_id between slices.id and slices.id and m.lane between slices.lane and slices.lane
    limit (select null::bigint)) m
order by queue, slice, position;

create view ${schema}.store_noting_slices as
select *, pg_catalog.set_config('leto.slice', slice::text, true) as noted, count(*) over (partition by queue, lane) as unused
from ${schema}.store_sliced order by queue, slice, position;

-- The end of a query that shows the rows of a source, which has the columns of store_unpacked, as messages does.
-- With the fence 'offset 0' the body is worked out once, but for every row.
create function ${schema}.store_rendering(source text, fence text default '') returns text language sql immutable return format($$
  position, address, message_id, correlation_id, protocol, priority, ${schema}.store_time(enqueued_ms) as enqueued_at,
  ${schema}.store_time(expires_ms) as expires_at, ${schema}.store_time(deliver_ms) as deliver_at,
  delivery_count, size, coalesce(properties, '{}')::jsonb as properties, body, ${schema}.store_text(payload_kind, body) as body_text,
  (select min(xid) from ${schema}.store_branch_acks a where a.queue_id = m.queue_id and a.position = m.position) as prepared_xid,
  coalesce(id, ${schema}.store_message_id(header)) as id,
  ${schema}.store_receipt((select lineage from ${schema}.store_lineage), queue_id, first_position) as receipt
  from (
    select *, case
      when payload_kind = 'NONE' or payload_length > 256 * 1024 * 1024 then null
      when rendered is not null then rendered
      when large_id is null then substring(content from payload_offset::integer + 1 for payload_length::integer)
      when payload_offset < 256 * 1024 * 1024 then substring(
        content || (
          select coalesce(string_agg(c.content, '' order by c.chunk_index), '') from ${schema}.store_chunks c
          where c.large_id = m.large_id and c.chunk_index <= (payload_offset + payload_length) / (256 * 1024))
        from payload_offset::integer + 1 for payload_length::integer)
    end as body from %s m %s) m$$, source, fence);

do $do$
declare
  columns constant text := 'queue, queue_id, position, first_position, delivery_count, expires_ms, header, large_id, id, size,
    address, message_id, correlation_id, protocol, priority, enqueued_ms, deliver_ms, properties, payload_kind, payload_offset,
    payload_length, rendered, content';
  lanes text := '';
begin
  -- The lanes follow each other in the order of delivery, unless ORDER BY position merges them.
  for lane in reverse 9 .. 0 loop
    lanes := lanes || format($$
      (select %s from ${schema}.store_noting_slices
       where lane = %s and slice = current_setting((select 'leto.slice'))::bigint order by queue, slice, position)
      union all$$, columns, lane);
  end loop;
  lanes := lanes || format($$
    select %s from (select id as readable_id, name as queue from ${schema}.store_readable_queues) q, lateral (
      select * from ${schema}.store_unclaimed where queue_id = readable_id and lane = (select 10)
        and due_ms between (select 0::bigint) and (select 9223372036854775807)
        and queue_id between readable_id and readable_id
      order by due_ms, row_position limit (select null::bigint)) m
    where readable_id + 0 between (select 0::bigint) and (select 9223372036854775807)$$, columns);
  execute 'create or replace view ${schema}.messages as select queue,' || ${schema}.store_rendering('(' || lanes || ')');
end $do$;

-- A tally says what a range of a lane holds, so that queues need not read it. The broker writes tallies
-- in the background, and deletes one in the first commit that adds or removes an entry in its range.
create table ${schema}.store_tallies (
  queue_id bigint not null,
  lane integer not null,
  last_key bigint not null,
  first_key bigint not null,
  entries bigint not null,
  oldest_ms bigint not null,
  primary key (queue_id, lane, last_key)
) with (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_cost_delay = 0, vacuum_truncate = off);

create view ${schema}.store_keyed_rows as
select queue_id, lane, key, due_ms, position, coalesce(span, 1) as entries, coalesce(enqueued_ms, (
         select coalesce(s.enqueued_ms, (select min(p.enqueued_ms) from ${schema}.store_members(s.properties, e.pack_index, e.span) p))
         from ${schema}.store_shared_messages s where s.id = e.shared_id)) as oldest_ms
from (
  (select position as key, * from ${schema}.store_entries where spill_epoch = 0 and lane < 10 and due_ms = 0 order by key)
  union all
  (select due_ms as key, * from ${schema}.store_entries where spill_epoch = 0 and lane > 9 order by key)) e;

-- A claim can outlive its entry.
create view ${schema}.store_claimed_entries as
select q.id as queue_id, e.lane, e.key
from ${schema}.store_queues q,
  pg_catalog.unnest(array(
    select (c.queue_key, pg_catalog.generate_series(c.serial - c.span + 1, c.serial), c.id, c.lane, 1, '')::${schema}.store_claims
    from pg_catalog.unnest(array(select c from ${schema}.store_claims c where c.queue_key = q.id & 4294967295)) c)) c,
  lateral (
    select lane, q.id + c.serial as key from (
      select * from ${schema}.store_entries e
      where e.spill_epoch = 0 and e.queue_id = q.id and e.lane = c.lane and e.due_ms = 0
        and e.position between q.id + c.serial and q.id + c.serial + 127
      order by e.position limit 1) e
    where e.position - coalesce(e.span, 1) < q.id + c.serial and e.moved_by is null
    union all
    select lane, case lane when 10 then due_ms else position end from ${schema}.store_indexed_entries e
    where e.queue_key = c.queue_key and e.serial = c.serial
    limit 1) e;

create view ${schema}.store_lanes as
select q.id as queue_id, lanes.lane
from ${schema}.store_queues q, pg_catalog.unnest(array(
  select pg_catalog.generate_series(
    (select lane from ${schema}.store_entries where spill_epoch = 0 and queue_id = q.id order by lane limit 1),
    (select lane from ${schema}.store_entries where spill_epoch = 0 and queue_id = q.id order by lane desc limit 1)))) lanes (lane);

create view ${schema}.store_stretches as
select l.queue_id, l.lane, s.*
from ${schema}.store_lanes l,
  lateral (select array(select t from ${schema}.store_tallies t where t.queue_id = l.queue_id and t.lane = l.lane) as tallies offset 0) found,
  lateral (
    select first_key, last_key, entries, oldest_ms from pg_catalog.unnest(tallies)
    union all
    select *, null, null from (
      select lag(last_key, 1, -1::bigint) over (order by last_key) + 1 as first_key, first_key - 1 as last_key from (
        select first_key, last_key from pg_catalog.unnest(tallies)
        union all
        select 9223372036854775807, 9223372036854775807) bounds) gaps
    where first_key <= last_key
    limit (select null::bigint)) s;

create or replace view ${schema}.queues as
select q.name, q.address, lower(q.routing_type) as routing_type, q.filter,
       (select coalesce(sum(coalesce(s.entries, (
          select sum(r.entries) from ${schema}.store_keyed_rows r
          where r.queue_id = s.queue_id and r.lane = s.lane and r.key between s.first_key and s.last_key
            and r.queue_id between s.queue_id and s.queue_id and r.lane between s.lane and s.lane))), 0)::bigint
        from ${schema}.store_stretches s where s.queue_id = q.id)
         - (select count(*) from ${schema}.store_claimed_entries c where c.queue_id = q.id) as depth,
       ${schema}.store_time((
         select min(case when s.entries is not null and not claimed.keys && int8range(s.first_key, s.last_key, '[]') then s.oldest_ms else (
           select min(case when not claimed.keys && int8range(r.key - r.entries, r.key, '(]') then r.oldest_ms else (
             select min(m.enqueued_ms) from ${schema}.store_unclaimed m
             where m.queue_id = r.queue_id and m.lane = r.lane and m.due_ms = r.due_ms and m.row_position = r.position) end)
           from (
             select * from ${schema}.store_keyed_rows r
             where r.queue_id = s.queue_id and r.lane = s.lane and r.key between s.first_key and s.last_key
               and r.queue_id between s.queue_id and s.queue_id and r.lane between s.lane and s.lane) r) end)
         from (select coalesce(range_agg(int8range(c.key, c.key, '[]')), '{}') as keys
               from ${schema}.store_claimed_entries c where c.queue_id = q.id) claimed,
           ${schema}.store_stretches s
         where s.queue_id = q.id)) as oldest_enqueued_at
from ${schema}.store_readable_queues q, (select) read_only
where q.id + 0 between (select 0::bigint) and (select 9223372036854775807);

create table ${schema}.store_sql_queues (
  queue_id bigint primary key,
  paused boolean not null
);
create index store_sql_queues_key on ${schema}.store_sql_queues ((queue_id & 4294967295));

-- All sessions share a few thousand locks, and a server that runs out of them fails the application too. So
-- a transaction takes 32, half of its default share, and needs a permit for each further 32. A permit is a
-- lock too, and the permits of a database cover a quarter of the server's locks. Returns its key, or null.
create function ${schema}.store_lock_permit(held bigint[]) returns bigint language sql as $$
  select key
  from generate_series(1, current_setting('max_locks_per_transaction')::integer * current_setting('max_connections')::integer / 4 / 32) n,
    hashint8extended(n, hashtext('leto')) key
  where cardinality(held) < 1000 and case when key <> all (held) then pg_try_advisory_xact_lock(key) end limit 1
$$;

-- Marks messages as taken until the transaction ends, so that receive() passes them and does not wait for
-- their claims. The candidates are serials plus a shift. Returns the first neighbours among them that it got,
-- which fit in one claim: an empty range if all are taken, and null if it may take no more locks. Only
-- acknowledge() waits.
--
-- The marks are advisory locks on aligned blocks of 256 serials, of 16, and of one. An exclusive lock on a
-- block comes with a shared lock on each larger block around it. A transaction that has many locks takes
-- blocks of 16 even for single messages. The setting leto.locks has how many locks the transaction may take,
-- then their keys, and the key of each queue.
create function ${schema}.store_reserve(queue_key bigint, candidates int8multirange, shift bigint, wanted integer, waits boolean)
returns int8range language plpgsql as $$
declare
  seed constant bigint := queue_key # ('${schema}.store_claims'::regclass::oid::bigint << 32);
  held bigint[] := coalesce(nullif(current_setting('leto.locks', true), ''), '{32}');
  serial bigint := lower(candidates) - shift;
  size integer := 256;
  got integer := 0;
  step integer;
  key bigint;
  previous bigint;
  ignored text;
begin
  while serial is not null loop
    if cardinality(held) > held[1] then
      key := ${schema}.store_lock_permit(held);
      exit when key is null;
      held := held[1] + 32 || held[2:] || key;
    end if;
    key := hashint8extended(serial & -size, seed # (size::bigint << 20));
    -- How many messages this lock gives: none if it is shared, and null if another transaction has it.
    step := null;
    if size > 1 and (size <= wanted - got or held[1] > 256) then
      step := case
        when size <= wanted - got and serial % size = 0 and candidates @> int8range(serial + shift, serial + shift + size) then size
        when size = 16 and held[1] > 256 then 1 end;
      step := case when step is null then null when pg_try_advisory_xact_lock(key) then step end;
    end if;
    if step is null and waits then
      step := case when size = 1 then case when pg_advisory_xact_lock(key) is not null then 1 end
                   when pg_advisory_xact_lock_shared(key) is not null then 0 end;
    elsif step is null then
      step := case when size > 1 then case when pg_try_advisory_xact_lock_shared(key) then 0 end
                   when pg_try_advisory_xact_lock(key) then 1 end;
    end if;
    if step is null then
      exit when got > 0;
      previous := serial;
      serial := (serial | (size - 1)) + 1;
      if not candidates @> serial + shift then
        serial := lower(candidates * int8multirange(int8range(serial + shift, null))) - shift;
      end if;
      size := case when (serial # previous) >> 8 <> 0 then 256 when (serial # previous) >> 4 <> 0 then 16 else 1 end;
      continue;
    end if;
    if key <> all (held) then
      held := held || key;
    end if;
    if step = 0 then
      size := size / 16;
    else
      got := got + step;
      serial := serial + step;
      exit when got = wanted or serial % 256 = 0 or not candidates @> serial + shift;
      if serial % 16 = 0 then
        size := 16;
      end if;
    end if;
  end loop;
  ignored := set_config('leto.locks', (case when queue_key = any (held[2:]) then held else held || queue_key end)::text, true);
  return case when serial is null then 'empty' when got > 0 then int8range(serial + shift - got, serial + shift) end;
end $$;

-- A place is a number that ascends in the order of delivery: 9 less the lane, then 59 bits of position.
-- These are the places of all lanes up to a position.
create function ${schema}.store_places(last_position bigint) returns int8multirange language plpgsql immutable as $$
declare
  ranges int8range[];
begin
  for n in 0 .. 9 loop
    ranges[n] := int8range(n::bigint << 59, (n::bigint << 59) + last_position, '(]');
  end loop;
  return int8multirange(variadic ranges);
end $$;

-- A message whose body the view leaves out must not be consumed without it.
create function ${schema}.store_shows_body(my_queue_id bigint, my_lane integer, my_position bigint) returns boolean
language sql stable as $$
  select payload_kind <> 'NONE' and greatest(payload_offset + 1, payload_length) <= 256 * 1024 * 1024 from ${schema}.store_unpacked
  where queue_id = my_queue_id and lane = my_lane and due_ms = 0 and row_position = my_position
$$;

-- Each session remembers in a setting at which places of a queue it has yet to see a message taken, and
-- looks only there. So it passes a dead row or a claimed message once, however long that stays. The
-- memory holds for one epoch, since the next owner of the store may have restored a backup.
-- TAKEN_MESSAGES stands for the query at the end, which shows the messages at the places in taken.
do $do$ begin
  execute replace($function$
create function ${schema}.receive(queue text, max_count integer default 1) returns setof ${schema}.messages
language plpgsql security definer
set search_path = pg_catalog, pg_temp set enable_seqscan = off set enable_bitmapscan = off set jit = off
set enable_memoize = off set plan_cache_mode = force_generic_plan as $$
declare
  q record;
  has_claimed boolean;
  memory text;
  open_places int8multirange;
  unseen int8multirange;
  seen int8multirange;
  free int8multirange;
  look integer := least(max_count, 2048) + 3;
  wanted integer := max_count;
  returned integer := 0;
  -- For each row, its first place, the place after its last, and its places less its serials.
  found_rows bigint[];
  i integer;
  first_place bigint;
  end_place bigint;
  shift bigint;
  reserved int8range := 'empty';
  taken int8range[];
  found_count integer;
begin
  select s.id, s.id & 4294967295 as key, (select paused from ${schema}.store_sql_queues where queue_id = s.id),
         (select epoch from ${schema}.store_owner) || ' ' as epoch,
         exists (select from ${schema}.store_role_limits where action = 'consume') as limits_exist,
         exists (select from ${schema}.store_branch_acks where queue_id = s.id offset 0) as has_prepared
  into q from ${schema}.store_queues s where s.name = queue and s.origin <> 'HISTORY';
  if q.limits_exist or q.paused is not false or (max_count between 1 and 10000) is not true then
    perform ${schema}.store_check_consuming(queue);
    perform ${schema}.store_check_gate('receive');
    if (max_count between 1 and 10000) is not true then
      raise exception 'cannot receive: max_count must be 1 to 10000' using errcode = 'invalid_parameter_value';
    elsif q.id is null then
      raise exception 'cannot receive: there is no durable queue %', quote_nullable(left(queue, 200))
        using errcode = 'undefined_object', hint = 'Declare it in broker.yaml, with consumers: sql.';
    elsif q.paused is null then
      raise exception 'cannot receive: the queue % is for the consumers of the broker', quote_literal(queue)
        using errcode = 'wrong_object_type', hint = 'Declare it with consumers: sql.';
    elsif q.paused then
      return;
    end if;
  end if;

  has_claimed := q.key = any ((nullif(current_setting('leto.locks', true), '')::bigint[])[2:]);
  memory := current_setting('leto.queue_' || q.id, true);
  open_places := case when starts_with(memory, q.epoch) then split_part(memory, ' ', 2)::int8multirange
    else ${schema}.store_places((1::bigint << 59) - 1) end;
  unseen := open_places;

  loop
    select array(
      select array[greatest(base + position - coalesce(span, 1) + 1, lower(r)), least(base + position + 1, upper(r)),
                   base + q.id + coalesce(moved_by, 0)]
      from (select unnest(unseen) as r) ranges, lateral (
        select lower(r) >> 59 << 59 as base, e.position, e.span, e.moved_by from ${schema}.store_entries e
        where e.spill_epoch = 0 and e.queue_id = q.id and e.lane = 9 - (lower(r) >> 59)::integer and e.due_ms = 0
          and e.position between lower(r) & ((1::bigint << 59) - 1) and ((upper(r) - 1) & ((1::bigint << 59) - 1)) + 127
          and e.position - coalesce(e.span, 1) < (upper(r) - 1) & ((1::bigint << 59) - 1)
          and (e.large_id is null or ${schema}.store_shows_body(q.id, e.lane, e.position))
          and (e.expires_ms is null or e.expires_ms > date_part('epoch', clock_timestamp()) * 1000)
        order by e.position offset 0) e
      limit look) into found_rows;
    exit when found_rows = '{}';

    seen := '{}';
    taken := '{}';
    i := 1;
    while found_rows[i][1] is not null and wanted > 0 and reserved is not null loop
      -- Neighbouring rows are handled as one run.
      first_place := found_rows[i][1];
      shift := found_rows[i][3];
      loop
        end_place := found_rows[i][2];
        i := i + 1;
        exit when (found_rows[i][1] = end_place and found_rows[i][3] = shift and end_place - first_place < wanted + 512) is not true;
      end loop;

      -- A claim fails if another was committed since this look at them, and the next look then shows that one.
      while first_place < end_place and wanted > 0 loop
        select int8multirange(int8range(first_place, end_place))
                 - coalesce(range_agg(int8range(c.serial - c.span + shift, c.serial + shift, '(]')), '{}')
        into free from ${schema}.store_claims c
        where c.queue_key = q.key and c.serial between first_place - shift and (end_place - shift - 1) | 255;
        -- Claims between free messages are cheaper to look at again than a memory with many holes.
        seen := seen + multirange(range_merge(free));
        if q.has_prepared then
          select free - coalesce(range_agg(int8range(place, place + 1)), '{}') into free
          from (select (first_place >> 59 << 59) + position as place from ${schema}.store_branch_acks where queue_id = q.id) prepared;
        end if;
        reserved := ${schema}.store_reserve(q.key, free, shift, wanted, false);
        exit when lower(reserved) is null;
        found_count := upper(reserved) - lower(reserved);
        if ${schema}.store_claim(q.key, lower(reserved) - shift, found_count, 9 - (first_place >> 59)::integer, 'receive') then
          taken := taken || reserved;
          wanted := wanted - found_count;
          first_place := upper(reserved);
        end if;
      end loop;
    end loop;
    -- Entries are committed in the order of their positions, so no lane will get one below a position that is seen.
    open_places := open_places - (unseen * int8multirange(int8range(null, end_place))
      * ${schema}.store_places((end_place - 1) & ((1::bigint << 59) - 1)) - seen);

    -- Only this second look is sure, since the broker may have removed an entry and an earlier claim meanwhile.
    if taken <> '{}' then
      return query
      select queue, m.position, m.address, m.message_id, m.correlation_id, m.protocol, m.priority, m.enqueued_at, m.expires_at,
             m.deliver_at, m.delivery_count, m.size, m.properties, m.body, m.body_text, null::text, m.id, m.receipt
      from (select TAKEN_MESSAGES) m;
      get diagnostics found_count = row_count;
      returned := returned + found_count;
      wanted := max_count - returned;
    end if;
    exit when wanted = 0;
    if reserved is null then
      exit when wanted < max_count;
      raise exception 'cannot receive: this transaction has taken too many messages'
        using errcode = 'program_limit_exceeded', hint = 'Commit it, and go on in another.';
    end if;
    unseen := unseen * int8multirange(int8range(coalesce(upper(reserved), end_place), null));
    look := least(look * 2 + 32, 2048);
  end loop;

  -- Only a claim has asked the gate, and a caller must not poll an empty queue of a retired store for ever.
  if returned = 0 then
    if not exists (select from ${schema}.store_send_gate) then
      perform ${schema}.store_check_gate('receive');
    end if;
  end if;

  -- What a transaction's own claims hid is remembered only until it ends, since PREPARE TRANSACTION keeps settings.
  memory := set_config('leto.queue_' || q.id, q.epoch || open_places::text, has_claimed is true);
end $$
$function$, 'TAKEN_MESSAGES', ${schema}.store_rendering('(' || ${schema}.store_unpacking($$
    (select lower(r) & ((1::bigint << 59) - 1) as first, (upper(r) - 1) & ((1::bigint << 59) - 1) as last, 9 - (lower(r) >> 59)::integer as lane
     from (select unnest(taken) as r) ranges offset 0) r
    cross join lateral (
      select *, xmax from ${schema}.store_entries e
      where e.spill_epoch = 0 and e.queue_id = q.id and e.lane = r.lane and e.due_ms = 0 and e.position - coalesce(e.span, 1) < r.last
        and e.position between r.first and coalesce((
          select position from ${schema}.store_entries
          where spill_epoch = 0 and queue_id = q.id and lane = r.lane and due_ms = 0 and position between r.last and r.last + 127
          order by position limit 1), r.last)
        and (e.xmax = '0' or current_setting('transaction_isolation') like 'read %' or ${schema}.store_check_unchanged(e.xmax) is not null)
      order by e.position) e
    left join lateral (
      select s.enqueued_ms, s.deliver_ms, s.payload_offset, s.payload_length, s.priority, s.payload_kind, s.protocol, s.address,
             s.message_id, s.correlation_id, s.properties, s.rendered,
             -- Fetches a pack once, and not for each of many messages.
             case when max_count > 4 then s.content || '' else s.content end as content
      from ${schema}.store_shared_messages s where s.id = e.shared_id offset 0) s on true
    left join lateral ${schema}.store_members(
      s.properties, e.pack_index, e.span, (e.position - r.first)::integer, (e.position - r.last)::integer) p on true
    offset 0$$) || ')', 'offset 0'));
end $do$;

revoke execute on function ${schema}.receive, ${schema}.store_unpacking, ${schema}.store_rendering from public;

do $$ begin
  perform ${schema}.store_copy_grants(
    '${schema}.store_records', '${schema}.store_tallies', '${schema}.store_keyed_rows', '${schema}.store_sql_queues');
end $$;

comment on function ${schema}.receive is
  'Returns the first messages of a queue with consumers: sql, and takes them out of it if the calling transaction commits.';
comment on column ${schema}.messages.id is 'The id that the commands and the API of the broker take.';
comment on column ${schema}.messages.receipt is 'What acknowledge() takes. A delivery carries it as _LETO_RECEIPT.';
comment on table ${schema}.store_tallies is 'Internal. What ranges of deep lanes hold.';
comment on table ${schema}.store_sql_queues is 'Internal. The queues that have consumers: sql.';
comment on view ${schema}.store_unpacked is 'Internal. A row for each durable entry, with its message.';
comment on view ${schema}.store_unclaimed is 'Internal. The rows of store_unpacked that have no claim.';
comment on view ${schema}.store_sliced is 'Internal. The unclaimed entries of the priorities, sorted a slice at a time.';
comment on view ${schema}.store_noting_slices is 'Internal. The rows of store_sliced, which note their slice in a setting.';
comment on view ${schema}.store_keyed_rows is 'Internal. The durable rows of store_entries, by the key that orders their lane.';
comment on view ${schema}.store_claimed_entries is 'Internal. The entries that have a claim.';
comment on view ${schema}.store_lanes is 'Internal. The lanes of each queue, from the lowest that is in use to the highest.';
comment on view ${schema}.store_stretches is 'Internal. The tallies, and the ranges between them.';

-- Any other column means what it does in messages or in store_entries.
do $$
declare
  meanings constant jsonb := '{
    "deleter": "The xmax of the row in store_entries.",
    "entries": "How many entries it stands for. Null for a range that has no tally.",
    "first_key": "The lowest key in the range.",
    "first_position": "The position before any delay moved the entry.",
    "key": "The position, or the due time in the scheduled lane.",
    "last_key": "The highest key in the range.",
    "noted": "The slice, as it was written to the setting.",
    "oldest_ms": "When the oldest of its entries was enqueued.",
    "paused": "Whether an operator has paused the queue.",
    "row_position": "The position of the row in store_entries.",
    "slice": "The position of the first row of the slice.",
    "unused": "Never selected."
  }';
  item record;
begin
  for item in
    select c.oid::regclass as relation, a.attname, (
      select col_description(attrelid, attnum) from pg_attribute
      where attrelid in ('${schema}.messages'::regclass, '${schema}.store_entries'::regclass) and attname = a.attname
      order by attrelid = '${schema}.messages'::regclass desc limit 1) as inherited
    from pg_class c join pg_attribute a on a.attrelid = c.oid and a.attnum > 0
    where c.relnamespace = '${schema}'::regnamespace and c.relname in (
      'store_tallies', 'store_sql_queues', 'store_unpacked', 'store_unclaimed', 'store_sliced',
      'store_noting_slices', 'store_keyed_rows', 'store_claimed_entries', 'store_lanes', 'store_stretches')
  loop
    execute format('comment on column %s.%I is %L', item.relation, item.attname, coalesce(meanings ->> item.attname::text, item.inherited));
  end loop;
end $$;
