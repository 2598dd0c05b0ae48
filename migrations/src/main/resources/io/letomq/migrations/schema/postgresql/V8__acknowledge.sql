-- acknowledge(), and the claims by which it and receive() take a message out of its queue.
--
-- An application's transaction may stay open for ever, so it locks no row that the broker changes. It
-- inserts a claim, which may overlap no other, and the broker later removes entry and claim.
--
-- An entry is known by two numbers. Neither changes when a delay gives it a new position, or when a
-- migration adds a multiple of 2^32 to every id and position:
--
--   queue_key  the low 32 bits of its queue's id
--   serial     its first position, less its queue's id
--
-- The broker keeps two spaces of records for queues with sql-receipts. Their keys are store_receipt_key's.
--
--   settled-receipts  a message that a consumer settled over its protocol, and that nobody has claimed yet.
--                     The content is a time in eight bytes, then the queue's name
--   receipt-marks     one for each queue. No message above the key has left the queue. The content is the
--                     highest key that was dropped from settled-receipts for its age, if any

alter table ${schema}.store_entries add moved_by bigint;

-- The entries that their position does not lead to, and those that are often looked up. Nothing here
-- suits the primary key, which a plan that was made on an empty table would scan instead.
create index store_entries_receipt on ${schema}.store_entries ((queue_id & 4294967295), (position - coalesce(moved_by, 0) - queue_id))
  where spill_epoch + 0 = 0 and (moved_by is not null or lane = 10);

create view ${schema}.store_indexed_entries as
select queue_id & 4294967295 as queue_key, position - coalesce(moved_by, 0) - queue_id as serial, lane, due_ms, position, moved_by,
       e.xmax as deleter, q.name as queue
from ${schema}.store_entries e,
  lateral (select name from ${schema}.store_queues q where q.id = e.queue_id and q.origin <> 'HISTORY' offset 0) q
where spill_epoch + 0 = 0 and (moved_by is not null or lane = 10);

create index store_queues_key on ${schema}.store_queues ((id & 4294967295));

-- A row stands for span neighbours up to its serial, all within one aligned block of 256 serials. Of the
-- built-in types that can exclude overlaps, boxes are the quickest.
create table ${schema}.store_claims (
  queue_key bigint not null,
  serial bigint not null,
  id bigint generated always as identity unique,
  lane integer not null,
  span integer not null default 1,
  claimed_by text not null default session_user,
  primary key (queue_key, serial),
  constraint store_claims_apart exclude using gist (
    box(point(queue_key, serial - span + 1), point(queue_key + 0.5::float8, serial + 0.5::float8)) with &&)
) with (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 1000, autovacuum_vacuum_cost_delay = 0, vacuum_truncate = off);

-- Or the first claim would leave last_value as it is.
do $$ begin perform nextval('${schema}.store_claims_id_seq'); end $$;

-- As store_outbox_sequence.
create view ${schema}.store_claims_sequence as
select last_value as last_id, pg_current_snapshot()::text as snapshot,
       age(pg_snapshot_xmax(pg_current_snapshot())::xid) as newer_transactions
from ${schema}.store_claims_id_seq;

create view ${schema}.store_placed_claims as
select c.queue_key, c.serial, c.id, coalesce(e.lane, c.lane) as lane, coalesce(e.due_ms, 0) as due_ms,
       coalesce(e.moved_by, 0) as moved_by, c.claimed_by, c.last_serial
from (
  select r.queue_key, each.serial, r.id, r.lane, r.claimed_by, r.serial as last_serial
  from ${schema}.store_claims r, lateral (select pg_catalog.generate_series(r.serial - r.span + 1, r.serial) as serial limit 256) each) c
left join lateral (
  select * from ${schema}.store_indexed_entries e where e.queue_key = c.queue_key and e.serial = c.serial
  limit 1) e on true;

-- Every commit that stores a queue changes this row. So an old snapshot can tell whether it may lack a queue.
create table ${schema}.store_queue_changes (
  id integer primary key
);
insert into ${schema}.store_queue_changes values (1);

create function ${schema}.store_note_queue_change() returns trigger language plpgsql security definer
set search_path = pg_catalog, pg_temp as $$
begin
  update ${schema}.store_queue_changes set id = id;
  return null;
end $$;

create trigger store_queue_changed after insert on ${schema}.store_queues execute function ${schema}.store_note_queue_change();

-- A migration keeps the node's id, and no other store has it.
create view ${schema}.store_lineage as
select encode(substring(content for 8), 'escape') as lineage
from ${schema}.store_records where space = 'store' and record_key = 'node-id';

-- Serials can be negative. With 2^62 added they have sixteen digits, and sort as text.
create function ${schema}.store_receipt_key(queue_key bigint, serial bigint) returns text language sql immutable parallel safe
return lpad(to_hex(queue_key), 8, '0') || '-' || to_hex(serial + 4611686018427387904);

create function ${schema}.store_receipt(lineage text, queue_id bigint, first_position bigint) returns text
language sql immutable parallel safe
return lineage || '-' || ${schema}.store_receipt_key(queue_id & 4294967295, first_position - queue_id);

-- The entry that a receipt names, if it stands at its first position. With the xmax of its row.
create function ${schema}.store_unmoved(queue_key bigint, serial bigint)
returns table (queue text, lane integer, "position" bigint, deleter xid) language sql stable as $$
  select q.name, e.lane, q.id + serial, e.xmax
  from ${schema}.store_queues q, (select pg_catalog.unnest('{4, 9, 8, 7, 6, 5, 3, 2, 1, 0}'::integer[]) as lane) lanes, lateral (
    -- The row of a pack has the position of its last entry, and stands for at most 128.
    select e.lane, e.xmax, e.position, e.span, e.moved_by from ${schema}.store_entries e
    where e.spill_epoch = 0 and e.queue_id = q.id and e.lane = lanes.lane and e.due_ms = 0
      and e.position between q.id + serial and q.id + serial + 127
    order by e.position limit 1) e
  where q.id & 4294967295 = queue_key and q.origin <> 'HISTORY' and e.position - coalesce(e.span, 1) < q.id + serial
    and coalesce(e.moved_by, 0) = 0
  limit 1
$$;

-- All that a receipt may claim.
create function ${schema}.store_claimable(queue_key bigint, serial bigint)
returns table (queue text, lane integer, "position" bigint, deleter xid) language sql stable as $$
  select e.queue, e.lane, null::bigint, e.deleter from ${schema}.store_indexed_entries e where e.queue_key = $1 and e.serial = $2
  union all
  select * from ${schema}.store_unmoved(queue_key, serial)
  union all
  select pg_catalog.convert_from(substring(r.content from 9), 'UTF8'), 0, null, r.xmax from ${schema}.store_records r
  where r.space = 'settled-receipts' and r.record_key = ${schema}.store_receipt_key(queue_key, serial)::bytea
  limit 1
$$;

-- Whether a row that an old snapshot shows has since been changed or deleted. Locking the row would tell as
-- much, but would hold up the broker.
create function ${schema}.store_has_changed(deleter xid) returns boolean language plpgsql as $$
declare
  own constant bigint := pg_current_xact_id()::text::bigint;
  -- The row has only the low 32 bits of an id that lies within 2^31 of this transaction's.
  whole constant bigint := own + (deleter::text::bigint - own)::bit(32)::integer;
begin
  return deleter <> '0' and whole > 2 and pg_xact_status(whole::text::xid8) = 'committed';
end $$;

-- The broker may have deleted the row together with an earlier claim on it. Call this after inserting the claim.
create function ${schema}.store_check_unchanged(deleter xid) returns void language plpgsql as $$
begin
  if ${schema}.store_has_changed(deleter) then
    raise exception 'could not serialize access: the broker changed the message after this transaction began'
      using errcode = 'serialization_failure', hint = 'Run the transaction again.';
  end if;
end $$;

-- For a receipt that names nothing. Raises unless it is sure that no work is left to do for it.
create function ${schema}.store_check_departed(queue_key bigint, receipt_key bytea) returns void language plpgsql as $$
declare
  prefix constant bytea := substring(receipt_key for 9);
  mark record;
begin
  select record_key, content into mark from ${schema}.store_records
  where space = 'receipt-marks' and record_key between prefix and prefix || '~'::bytea order by record_key desc limit 1;
  if mark.content >= receipt_key then
    raise exception 'cannot acknowledge: the message left its queue too long ago to tell whether it was acknowledged in SQL'
      using errcode = 'object_not_in_prerequisite_state', hint = 'Settle a message after the transaction that acknowledges it has committed.';
  end if;
  if current_setting('transaction_isolation') not like 'read %' and coalesce(mark.record_key < receipt_key,
      not exists (select from ${schema}.store_queues where id & 4294967295 = queue_key)
        and (select ${schema}.store_has_changed(xmax) from ${schema}.store_queue_changes) is not false) then
    raise exception 'could not serialize access: the message or its queue is not in this transaction''s snapshot'
      using errcode = 'serialization_failure', hint = 'Begin the transaction after the message has arrived.';
  end if;
end $$;

create function ${schema}.limit_consuming(role regrole, queues text[]) returns void language sql
as $$ select ${schema}.store_limit_role(role, 'consume', queues) $$;

create function ${schema}.store_check_consuming(queue text) returns void language plpgsql as $$
begin
  if exists (select from ${schema}.store_limits_in_force l where l.action = 'consume' and '.' || queue !~ l.regex) then
    raise exception 'permission denied to consume from %', quote_literal(queue) using errcode = 'insufficient_privilege',
      hint = 'The schema''s owner can allow it with limit_consuming().';
  end if;
end $$;

-- False if one of the messages has a claim already. It waits for a transaction that has claimed one and is still open.
create function ${schema}.store_claim(my_queue_key bigint, first_serial bigint, my_span integer, my_lane integer, verb text)
returns boolean language plpgsql as $$
declare
  ignored xid8;
  surely_open boolean;
begin
  -- As in send(), the transaction's id must come before the row's, and the gate is asked within the insert.
  ignored := pg_current_xact_id();
  insert into ${schema}.store_claims (queue_key, serial, span, lane) values (my_queue_key, first_serial + my_span - 1, my_span, my_lane)
  on conflict do nothing
  returning exists (select from ${schema}.store_send_gate g where g.xmax = '0') into surely_open;
  if not surely_open then
    perform ${schema}.store_check_gate(verb);
  end if;
  return surely_open is not null;
end $$;

-- Acknowledges the message of a receipt and the neighbours that follow it, all or none. For more than one,
-- false only means that they must be tried singly.
create function ${schema}.store_acknowledge(receipt text, my_span integer) returns boolean language plpgsql as $$
declare
  my_queue_key bigint;
  my_serial bigint;
  seen record;
  store record;
  unchanged bigint;
  deleter xid;
begin
  if (receipt ~ '^[0-9a-f]{8}-[0-9a-f]{8}-[34][0-9a-f]{15}$') is not true then
    raise exception 'cannot acknowledge: % is not a receipt', quote_nullable(left(receipt, 60))
      using errcode = 'invalid_parameter_value',
        hint = 'Pass the property _LETO_RECEIPT, which a durable message has where sql-receipts is on, or the column messages.receipt.';
  end if;
  my_queue_key := ('x' || substr(receipt, 10, 8))::bit(32)::bigint;
  my_serial := ('x' || substr(receipt, 19))::bit(64)::bigint - 4611686018427387904;

  select (select lineage from ${schema}.store_lineage) = left(receipt, 8) as is_ours,
         exists (select from ${schema}.store_role_limits where action = 'consume') as limits_exist,
         exists (select from ${schema}.store_sql_queues where queue_id & 4294967295 = my_queue_key) as is_received
  into store;
  select * into seen from ${schema}.store_unmoved(my_queue_key, my_serial);
  if not found then
    select * into seen from ${schema}.store_claimable(my_queue_key, my_serial);
  end if;
  if not found or store.is_ours is not true or store.limits_exist then
    perform ${schema}.store_check_gate('acknowledge');
    if store.is_ours is not true then
      raise exception 'cannot acknowledge: the receipt comes from another store'
        using errcode = 'invalid_parameter_value', hint = 'Call acknowledge() in the schema of the broker that delivered the message.';
    elsif seen.queue is null then
      perform ${schema}.store_check_departed(my_queue_key, substr(receipt, 10)::bytea);
      return false;
    end if;
    perform ${schema}.store_check_consuming(seen.queue);
  end if;

  -- The locks keep receive() from waiting for this claim.
  if store.is_received then
    if ${schema}.store_reserve(my_queue_key, int8multirange(int8range(my_serial, my_serial + my_span)), 0, my_span, true)
        @> my_serial + my_span - 1 is not true then
      raise exception 'cannot acknowledge: this transaction has taken too many messages'
        using errcode = 'program_limit_exceeded', hint = 'Commit it, and go on in another.';
    end if;
  end if;
  if not ${schema}.store_claim(my_queue_key, my_serial, my_span, seen.lane, 'acknowledge') then
    perform ${schema}.store_check_gate('acknowledge');
    return false;
  end if;

  -- Only a second look is sure, since the broker may have removed an entry and an earlier claim meanwhile.
  -- This counts those of the messages that are still in place.
  select sum(greatest(0, least(position + 1, seen.position + my_span) - greatest(position - coalesce(span, 1) + 1, seen.position))::integer)
  into unchanged from (
    select position, span, moved_by, xmax from ${schema}.store_entries
    where spill_epoch = 0 and queue_id = seen.position - my_serial and lane = seen.lane and due_ms = 0
      and position between seen.position and seen.position + my_span + 126
    order by position limit my_span) e
  where coalesce(moved_by, 0) = 0 and (xmax = '0' or current_setting('transaction_isolation') like 'read %');
  if unchanged = my_span then
    return true;
  end if;

  -- A lone message may also have been delayed, or settled by its consumer.
  select entry.deleter into deleter from ${schema}.store_claimable(my_queue_key, my_serial) entry where my_span = 1;
  if not found then
    delete from ${schema}.store_claims where queue_key = my_queue_key and serial = my_serial + my_span - 1;
    perform ${schema}.store_check_departed(my_queue_key, substr(receipt, 10)::bytea) where my_span = 1;
    return false;
  elsif current_setting('transaction_isolation') not like 'read %' then
    perform ${schema}.store_check_unchanged(deleter);
  end if;
  return true;
end $$;

-- A plan that is made while the tables are empty must still be good once they are deep.
create function ${schema}.acknowledge(receipt text) returns boolean language plpgsql security definer
set search_path = pg_catalog, pg_temp set enable_seqscan = off set enable_bitmapscan = off set jit = off
set plan_cache_mode = force_generic_plan as $$
begin
  return ${schema}.store_acknowledge(receipt, 1);
end $$;

-- Receipts that differ only in their last two digits name messages of one block. They are claimed in
-- ascending order, so that two callers do not wait for each other.
create function ${schema}.acknowledge_all(receipts text[]) returns setof text language plpgsql security definer
set search_path = pg_catalog, pg_temp set enable_seqscan = off set enable_bitmapscan = off set jit = off
set plan_cache_mode = force_generic_plan as $$
declare
  run record;
  receipt text;
begin
  if (cardinality(receipts) <= 10000) is not true then
    raise exception 'cannot acknowledge: the receipts must be a list of at most 10000' using errcode = 'invalid_parameter_value';
  end if;
  for run in
    select array(select block || lpad(to_hex(n), 2, '0') from generate_series(lower(part), upper(part) - 1) n) as receipts
    from (
      select block, unnest(range_agg(int4range(n, n + 1))) as part
      from (
        -- For a bad receipt, store_acknowledge() raises with the reason.
        select left(r, 32) collate "C" as block, case when substr(r, 33) ~ '^[0-9a-f][0-9a-f]$'
          then get_byte(decode(substr(r, 33), 'hex'), 0) else ${schema}.store_acknowledge(r, 1)::integer end as n
        from (select unnest(receipts) as r) given) numbered
      group by block order by block, part) runs
  loop
    if cardinality(run.receipts) > 1 and ${schema}.store_acknowledge(run.receipts[1], cardinality(run.receipts)) then
      return query select unnest(run.receipts);
    else
      foreach receipt in array run.receipts loop
        if ${schema}.store_acknowledge(receipt, 1) then
          return next receipt;
        end if;
      end loop;
    end if;
  end loop;
end $$;

revoke execute on function ${schema}.acknowledge, ${schema}.acknowledge_all, ${schema}.store_note_queue_change from public;

-- A view calls them with the rights of its reader. They read nothing but their arguments.
grant execute on function ${schema}.store_receipt, ${schema}.store_receipt_key to public;

do $$ begin
  perform ${schema}.store_copy_grants(
    '${schema}.store_records', '${schema}.store_claims', '${schema}.store_claims_sequence', '${schema}.store_placed_claims');
end $$;

comment on function ${schema}.acknowledge is
  'Takes a message out of its queue if the calling transaction commits. True for only one committed transaction.';
comment on function ${schema}.acknowledge_all is 'Acknowledges many messages. Returns the receipts for which acknowledge() would be true.';
comment on table ${schema}.store_queue_changes is 'Internal. One row, which changes whenever a queue is stored.';
comment on column ${schema}.store_queue_changes.id is 'Always 1.';
comment on function ${schema}.limit_consuming is
  'Lets a role and its members consume only from queues that match a pattern. Null lifts the limit.';
comment on column ${schema}.store_entries.moved_by is
  'How far delays have moved the entry from its first position. Null if they have not, unless its address has sql-receipts.';
comment on table ${schema}.store_claims is 'Internal. Messages that were consumed in SQL, until the broker has removed them.';
comment on view ${schema}.store_placed_claims is 'Internal. A row for each claimed message, with the place where its entry now stands.';
comment on view ${schema}.store_claims_sequence is 'Internal. What the broker watches for new claims.';
comment on view ${schema}.store_indexed_entries is 'Internal. The entries that an index finds by their receipt.';
comment on view ${schema}.store_lineage is 'Internal. What tells this store''s receipts from those of others.';

do $$
declare
  meanings constant jsonb := '{
    "claimed_by": "The role that had logged in.",
    "deleter": "The xmax of the row in store_entries.",
    "due_ms": "When the entry is due, if it is scheduled.",
    "id": "Ascends in the order of insertion.",
    "lane": "The lane of the entry.",
    "last_id": "The latest id that was given to a claim.",
    "last_serial": "The serial of the row in store_claims.",
    "lineage": "The start of the node id.",
    "moved_by": "How far delays have moved the entry from its first position.",
    "newer_transactions": "How many transaction ids have been given out from the xmax of the snapshot on.",
    "position": "The position of the entry.",
    "queue": "The name of the queue.",
    "queue_key": "The low 32 bits of the id of the queue.",
    "serial": "The first position of the entry, less the id of the queue.",
    "snapshot": "The snapshot of the reading statement.",
    "span": "How many messages the claim stands for, up to its serial."
  }';
  item record;
begin
  for item in
    select c.oid::regclass as relation, a.attname
    from pg_class c join pg_attribute a on a.attrelid = c.oid and a.attnum > 0
    where c.relnamespace = '${schema}'::regnamespace
      and c.relname in ('store_claims', 'store_placed_claims', 'store_claims_sequence', 'store_lineage', 'store_indexed_entries')
  loop
    execute format('comment on column %s.%I is %L', item.relation, item.attname, meanings ->> item.attname::text);
  end loop;
end $$;
