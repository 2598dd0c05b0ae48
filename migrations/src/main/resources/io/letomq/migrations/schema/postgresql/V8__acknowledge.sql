-- acknowledge(), and the claims by which it and receive() take a message out of its queue.
--
-- An application's transaction may stay open for ever, so it locks no row that the broker changes. It
-- inserts a claim, whose key lets only one transaction in, and the broker later removes entry and claim.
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

create table ${schema}.store_claims (
  queue_key bigint not null,
  serial bigint not null,
  id bigint generated always as identity unique,
  lane integer not null,
  claimed_by text not null default session_user,
  primary key (queue_key, serial)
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
       coalesce(e.moved_by, 0) as moved_by, c.claimed_by
from ${schema}.store_claims c
left join lateral (
  select * from ${schema}.store_indexed_entries e where e.queue_key = c.queue_key and e.serial = c.serial
  limit 1) e on true;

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

-- What a receipt may claim, with the xmax of its row. The likeliest place comes first.
create function ${schema}.store_claimable(queue_key bigint, serial bigint)
returns table (queue text, lane integer, deleter xid) language sql stable as $$
  select e.queue, e.lane, e.deleter from ${schema}.store_indexed_entries e where e.queue_key = $1 and e.serial = $2
  union all
  select q.name, e.lane, e.xmax
  from ${schema}.store_queues q, pg_catalog.unnest('{4, 9, 8, 7, 6, 5, 3, 2, 1, 0}'::integer[]) lanes (lane), lateral (
    -- The row of a pack has the position of its last entry, and stands for at most 128.
    select e.lane, e.xmax, e.position, e.span, e.moved_by from ${schema}.store_entries e
    where e.spill_epoch = 0 and e.queue_id = q.id and e.lane = lanes.lane and e.due_ms = 0
      and e.position between q.id + serial and q.id + serial + 127
    order by e.position limit 1) e
  where q.id & 4294967295 = queue_key and q.origin <> 'HISTORY' and e.position - coalesce(e.span, 1) < q.id + serial and e.moved_by is null
  union all
  select pg_catalog.convert_from(substring(r.content from 9), 'UTF8'), 0, r.xmax from ${schema}.store_records r
  where r.space = 'settled-receipts' and r.record_key = ${schema}.store_receipt_key(queue_key, serial)::bytea
  limit 1
$$;

-- For a row that an old snapshot shows, and that the broker may have deleted together with a claim on it.
-- Call it after inserting the claim. Locking the row would tell as much, but would hold up the broker.
create function ${schema}.store_check_unchanged(deleter xid) returns void language plpgsql as $$
declare
  own constant bigint := pg_current_xact_id()::text::bigint;
  -- The row has only the low 32 bits of an id that lies within 2^31 of this transaction's.
  whole constant bigint := own + (deleter::text::bigint - own)::bit(32)::integer;
begin
  if whole > 2 and pg_xact_status(whole::text::xid8) = 'committed' then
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
  if current_setting('transaction_isolation') not like 'read %' and coalesce(
      mark.record_key < receipt_key, not exists (select from ${schema}.store_queues where id & 4294967295 = queue_key)) then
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

-- A plan that is made while the tables are empty must still be good once they are deep.
create function ${schema}.acknowledge(receipt text) returns boolean language plpgsql security definer
set search_path = pg_catalog, pg_temp set enable_seqscan = off set enable_bitmapscan = off set jit = off
set plan_cache_mode = force_generic_plan as $$
declare
  my_queue_key bigint;
  my_serial bigint;
  claimed boolean;
  seen record;
begin
  -- As in send(), the transaction's id must come before the row's.
  if pg_current_xact_id() is null or (receipt ~ '^[0-9a-f]{8}-[0-9a-f]{8}-[34][0-9a-f]{15}$') is not true then
    raise exception 'cannot acknowledge: % is not a receipt', quote_nullable(left(receipt, 60))
      using errcode = 'invalid_parameter_value',
        hint = 'Pass the property _LETO_RECEIPT, which a durable message has where sql-receipts is on, or the column messages.receipt.';
  end if;
  my_queue_key := ('x' || substr(receipt, 10, 8))::bit(32)::bigint;
  my_serial := ('x' || substr(receipt, 19))::bit(64)::bigint - 4611686018427387904;

  -- This waits for another transaction that has claimed the same message. The mark keeps receive() from waiting for this one.
  insert into ${schema}.store_claims (queue_key, serial, lane)
  select my_queue_key, my_serial, lane from ${schema}.store_claimable(my_queue_key, my_serial)
  where not exists (select from ${schema}.store_sql_queues where queue_id & 4294967295 = my_queue_key)
    or ${schema}.store_reserve(my_queue_key, my_serial, my_serial, 1, true) is not null
  on conflict (queue_key, serial) do nothing;
  claimed := found;

  -- Only a second look is sure, since the broker may have removed the entry and an earlier claim meanwhile.
  select entry.*, (select lineage from ${schema}.store_lineage) = left(receipt, 8) as is_ours,
         exists (select from ${schema}.store_send_gate g where g.xmax = '0') as surely_open,
         exists (select from ${schema}.store_role_limits where action = 'consume') as limits_exist
  into seen from (select) one left join ${schema}.store_claimable(my_queue_key, my_serial) entry on true;
  if seen.is_ours and seen.surely_open and not seen.limits_exist and seen.deleter = '0' then
    return claimed;
  end if;

  perform ${schema}.store_check_gate('acknowledge');
  if seen.is_ours is not true then
    raise exception 'cannot acknowledge: the receipt comes from another store'
      using errcode = 'invalid_parameter_value', hint = 'Call acknowledge() in the schema of the broker that delivered the message.';
  end if;
  if seen.queue is null then
    if claimed then
      delete from ${schema}.store_claims where queue_key = my_queue_key and serial = my_serial;
    end if;
    perform ${schema}.store_check_departed(my_queue_key, substr(receipt, 10)::bytea);
    return false;
  end if;
  if seen.limits_exist then
    perform ${schema}.store_check_consuming(seen.queue);
  end if;
  if claimed and current_setting('transaction_isolation') not like 'read %' then
    perform ${schema}.store_check_unchanged(seen.deleter);
  end if;
  return claimed;
end $$;

revoke execute on function ${schema}.acknowledge from public;

-- A view calls them with the rights of its reader. They read nothing but their arguments.
grant execute on function ${schema}.store_receipt, ${schema}.store_receipt_key to public;

-- The broker's roles keep working without a new grant.
do $$
declare
  acl record;
begin
  for acl in
    select granted.privilege_type, case granted.grantee when 0 then 'public' else granted.grantee::regrole::text end as grantee
    from pg_class c, aclexplode(c.relacl) granted where c.oid = '${schema}.store_records'::regclass
  loop
    execute format('grant %s on ${schema}.store_claims, ${schema}.store_claims_sequence, ${schema}.store_placed_claims to %s',
      acl.privilege_type, acl.grantee);
  end loop;
end $$;

comment on function ${schema}.acknowledge is
  'Takes a message out of its queue if the calling transaction commits. True for only one committed transaction.';
comment on function ${schema}.limit_consuming is
  'Lets a role and its members consume only from queues that match a pattern. Null lifts the limit.';
comment on column ${schema}.store_entries.moved_by is
  'How far delays have moved the entry from its first position. Null if they have not, unless its address has sql-receipts.';
comment on table ${schema}.store_claims is 'Internal. Messages that were consumed in SQL, until the broker has removed them.';
comment on view ${schema}.store_placed_claims is 'Internal. The claims, each with the place where its entry now stands.';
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
    "lineage": "The start of the node id.",
    "moved_by": "How far delays have moved the entry from its first position.",
    "newer_transactions": "How many transaction ids have been given out from the xmax of the snapshot on.",
    "position": "The position of the entry.",
    "queue": "The name of the queue.",
    "queue_key": "The low 32 bits of the id of the queue.",
    "serial": "The first position of the entry, less the id of the queue.",
    "snapshot": "The snapshot of the reading statement."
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
