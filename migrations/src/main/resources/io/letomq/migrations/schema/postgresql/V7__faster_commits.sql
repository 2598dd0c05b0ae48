-- Packs: neighbouring messages of one commit share a row of store_shared_messages, whose id is negative.
--
--   content     a record for each message: the length of its bytes, those bytes, and its header
--   header      where each record starts, and the size of the messages before it, four bytes each; then the two totals
--   properties  a line for each message, with what the views show of it between tabs; see store_members. Its ids and
--               properties are JSON. One message can so be read without parsing the others
--
-- Each queue refers to a pack with one row of store_entries, which stands for span entries and has the
-- position of the last. Its payload_offset and payload_length mark their records. No stored row changes here.

alter table ${schema}.store_entries add span integer, add pack_index integer;

comment on column ${schema}.store_entries.span is 'How many entries the row stands for, up to its position, if their messages are in a pack.';
comment on column ${schema}.store_entries.pack_index is 'How many messages of the pack come before those of this row.';

do $$
begin
  alter table ${schema}.store_shared_messages alter properties set compression lz4;
exception when feature_not_supported then
  null;
end $$;

-- The members of a row, or only those that are followed by so many others.
create function ${schema}.store_members(
  properties text, pack_index integer, span integer, most_following integer default 127, least_following integer default 0)
returns table (
  following integer, id bigint, enqueued_ms bigint, content_offset integer, size integer, header_length integer,
  payload_kind text, payload_offset bigint, payload_length bigint, message_id text, correlation_id text, properties text)
language sql immutable parallel safe as $$
  select least(span, most_following + 1) - n::integer, split_part(m, E'\t', 1)::bigint, split_part(m, E'\t', 2)::bigint, split_part(m, E'\t', 3)::integer,
         split_part(m, E'\t', 4)::integer, split_part(m, E'\t', 5)::integer, split_part(m, E'\t', 6), split_part(m, E'\t', 7)::bigint,
         split_part(m, E'\t', 8)::bigint, split_part(m, E'\t', 9)::jsonb #>> '{}', split_part(m, E'\t', 10)::jsonb #>> '{}', split_part(m, E'\t', 11)
  from pg_catalog.unnest(case
    when most_following = least_following and span > 1 then array[split_part($1, E'\n', pack_index + span - most_following)]
    when span is not null
      then (string_to_array($1, E'\n'))[pack_index + greatest(1, span - most_following) : pack_index + span - greatest(0, least_following)] end)
    with ordinality members (m, n)
$$;

create function ${schema}.store_integer(bytes bytea, n integer) returns integer language sql immutable parallel safe
return get_byte(bytes, 4 * n) << 24 | (get_byte(bytes, 4 * n + 1) << 16) | (get_byte(bytes, 4 * n + 2) << 8) | get_byte(bytes, 4 * n + 3);

-- Cuts ranges of positions out of the rows that they overlap, and returns those rows' packs. A kept range
-- gets a row of its own. No row may lie wholly inside a range, unless that is a single position.
create function ${schema}.store_split(
  spill_epochs bigint[], queue_ids bigint[], lanes integer[], firsts bigint[], lasts bigint[], keep boolean)
returns bigint[] language plpgsql as $$
declare
  pack_ids bigint[];
begin
  with cut as materialized (
    select e.ctid as place, r.queue_id, r.lane, e.position - e.span + 1 - e.pack_index as origin, e.shared_id, e.delivery_count,
           int8range(e.position - e.span + 1, e.position + 1) as whole,
           range_agg(int8range(r.first, r.last + 1)) as covered,
           array_agg(int8range(r.first, r.last + 1)) filter (where keep) as kept
    from (select unnest(spill_epochs), unnest(queue_ids), unnest(lanes), unnest(firsts), unnest(lasts))
      as r (spill_epoch, queue_id, lane, first, last),
    lateral (
      select e.ctid, e.position, e.span, e.pack_index, e.shared_id, e.delivery_count from ${schema}.store_entries e
      where e.spill_epoch = 0 and e.queue_id = r.queue_id and e.lane = r.lane and e.due_ms = 0 and e.position >= r.first
      order by e.position limit 2) e
    where r.spill_epoch = 0 and e.position - e.span < r.last
    group by 1, 2, 3, 4, 5, 6, 7),
  removed as (
    delete from ${schema}.store_entries where ctid = any (array(select place from cut)) returning shared_id),
  pieces as (
    insert into ${schema}.store_entries (
      spill_epoch, queue_id, lane, due_ms, position, delivery_count, shared_id, span, pack_index, inline_size, payload_offset, payload_length)
    select 0, queue_id, lane, 0, upper(piece) - 1, delivery_count, shared_id, stop - start, start,
           ${schema}.store_integer(bounds, 2 * stop + 1) - ${schema}.store_integer(bounds, 2 * start + 1),
           ${schema}.store_integer(bounds, 2 * start),
           ${schema}.store_integer(bounds, 2 * stop) - ${schema}.store_integer(bounds, 2 * start)
    from cut,
      lateral (select s.header || '' as bounds from ${schema}.store_shared_messages s where s.id = cut.shared_id offset 0) pack,
      lateral (select unnest(multirange(whole) - covered) union all select unnest(kept)) parts (piece),
      lateral (select (lower(piece) - origin)::integer as start, (upper(piece) - origin)::integer as stop offset 0) indexes
    -- The last piece takes the key of the row, which must therefore go first.
    where (select count(*) from removed) > 0)
  select array_agg(shared_id) into pack_ids from removed;
  return pack_ids;
end $$;

-- Looking rows up first and deleting them by address leaves the planner no join to get wrong.
create or replace function ${schema}.store_remove(
  spill_epochs bigint[], queue_ids bigint[], lanes integer[], dues_ms bigint[], firsts bigint[], lasts bigint[])
returns void language plpgsql as $$
declare
  shared_ids bigint[];
  missing bigint;
begin
  -- A lone consumer's acknowledgement, for a fraction of what it takes to start the general statement.
  if cardinality(firsts) = 1 and firsts[1] = lasts[1] then
    delete from ${schema}.store_entries
    where spill_epoch = spill_epochs[1] and queue_id = queue_ids[1] and lane = lanes[1] and due_ms = dues_ms[1]
      and position = firsts[1] and shared_id is null;
    if found then
      return;
    end if;
  end if;

  with removed as (
    delete from ${schema}.store_entries
    where ctid = any (array(
      select hit.ctid
      from (select unnest(spill_epochs), unnest(queue_ids), unnest(lanes), unnest(dues_ms), unnest(firsts), unnest(lasts))
        as run (spill_epoch, queue_id, lane, due_ms, first, last),
      lateral (
        select e.ctid from ${schema}.store_entries e
        where e.spill_epoch = run.spill_epoch and e.queue_id = run.queue_id and e.lane = run.lane
          and e.due_ms = run.due_ms and e.position between run.first and run.last
          and (e.span is null or e.position - e.span + 1 >= run.first)
        offset 0) hit))
    returning shared_id, span)
  select array_agg(shared_id) filter (where shared_id is not null), -coalesce(sum(coalesce(span, 1)), 0)
  into shared_ids, missing from removed;

  for i in 1 .. cardinality(firsts) loop
    missing := missing + (lasts[i] - firsts[i] + 1);
  end loop;
  if missing > 0 then
    shared_ids := shared_ids || ${schema}.store_split(spill_epochs, queue_ids, lanes, firsts, lasts, false);
  end if;

  if shared_ids is not null then
    delete from ${schema}.store_shared_messages s
    where s.id = any (shared_ids)
      and not exists (select from ${schema}.store_entries e where e.shared_id = s.id offset 0);
  end if;
end $$;

create or replace function ${schema}.store_recount(
  spill_epochs bigint[], queue_ids bigint[], lanes integer[], dues_ms bigint[], positions bigint[], counts integer[])
returns void language plpgsql as $$
begin
  perform ${schema}.store_split(spill_epochs, queue_ids, lanes, positions, positions, true);
  for i in 1 .. cardinality(counts) loop
    update ${schema}.store_entries set delivery_count = counts[i]
    where spill_epoch = spill_epochs[i] and queue_id = queue_ids[i] and lane = lanes[i]
      and due_ms = dues_ms[i] and position = positions[i];
  end loop;
end $$;

-- Gives each entry that is left of these packs a row with its own message, and deletes the packs.
create function ${schema}.store_unpack(pack_ids bigint[]) returns void language plpgsql as $$
begin
  with removed as (
    delete from ${schema}.store_entries where shared_id = any (pack_ids) returning *)
  insert into ${schema}.store_entries (
    spill_epoch, queue_id, lane, due_ms, position, delivery_count, inline_size, enqueued_ms, payload_offset, payload_length,
    priority, payload_kind, protocol, address, message_id, correlation_id, properties, header, content)
  select e.spill_epoch, e.queue_id, e.lane, e.due_ms, e.position - m.following, e.delivery_count, m.size, m.enqueued_ms,
         m.payload_offset, m.payload_length, s.priority, m.payload_kind, s.protocol, s.address, m.message_id, m.correlation_id,
         m.properties, substring(s.content from m.content_offset + m.size + 1 for m.header_length),
         substring(s.content from m.content_offset + 1 for m.size)
  from removed e,
    lateral (select * from ${schema}.store_shared_messages s where s.id = e.shared_id offset 0) s,
    ${schema}.store_members(s.properties, e.pack_index, e.span) m;
  delete from ${schema}.store_shared_messages where id = any (pack_ids);
end $$;

-- Lets a commit that was sent before the last was answered wait for that one. It only waits, for half a
-- second at most: whether the commit may then be made is for store_fence to say. The keys of the locks
-- come from the owner's random token, so they meet no application's.
create function ${schema}.store_await_turn(my_token bigint, my_n bigint) returns void language plpgsql
set enable_seqscan = off set jit = off as $$
declare
  patient_until timestamptz := clock_timestamp() + interval '500 milliseconds';
  has_waited boolean := false;
begin
  perform pg_advisory_xact_lock(my_token # my_n);
  while not exists (select from ${schema}.store_commits where n = my_n - 1) and clock_timestamp() < patient_until loop
    if has_waited then
      perform pg_sleep(0.001);
    end if;
    has_waited := true;
    -- The other may not have arrived yet, so the lock is given back at once, which takes a rollback.
    begin
      perform pg_advisory_xact_lock_shared(my_token # (my_n - 1));
      raise exception using errcode = 'LT003';
    exception when sqlstate 'LT003' then
      null;
    end;
  end loop;
end $$;

-- They run with their caller's rights, so existing brokers and readers need no new grant.
grant execute on function ${schema}.store_members, ${schema}.store_integer, ${schema}.store_split, ${schema}.store_unpack,
  ${schema}.store_await_turn to public;
