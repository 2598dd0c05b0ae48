-- The view history. A queue's history is in hidden queues, named $.history., 19 digits, a dot and its name.
-- Each message there has a property _LETO_HISTORY, which says how it left. A deleted queue has that text as
-- its filter instead. Its words are the time, the outcome, the queue's id, the position, the first position,
-- the message's id and the user; a position or an id of 0 stands for the entry's own.

create view ${schema}.store_readable_history with (security_barrier) as
select id, substring(name from 31) as queue, filter as departure from ${schema}.store_queues
where origin = 'HISTORY' and starts_with(name, '$.history.')
  and '.' || substring(name from 31) ~ all (array(select regex from ${schema}.store_limits_in_force where action = 'read'));

do $do$
begin
  -- The limit keeps a reader's conditions away from the entries of other queues.
  execute $$
    create view ${schema}.history as
    select queue, coalesce(nullif(split_part(departure, ' ', 4)::bigint, 0), position) as position,
           address, message_id, correlation_id, protocol, priority, enqueued_at, expires_at, deliver_at, delivery_count, size,
           properties - '_LETO_HISTORY' as properties, body, body_text, null::text as prepared_xid,
           coalesce(nullif(split_part(departure, ' ', 6)::bigint, 0), id) as id, null::text as receipt,
           ${schema}.store_time(split_part(departure, ' ', 1)::bigint) as left_at, split_part(departure, ' ', 2) as outcome,
           nullif(array_to_string((string_to_array(departure, ' '))[7:], ' '), '') as left_by
    from (
      select queue, coalesce(departure, properties::jsonb ->> '_LETO_HISTORY') as departure,$$
    || ${schema}.store_rendering($$(
        select h.queue, h.departure, u.*
        from ${schema}.store_readable_history h, lateral (
          select * from ${schema}.store_unpacked u
          where u.queue_id = h.id and u.lane between (select 0) and (select 10) limit (select null::bigint)) u)$$)
    || ') kept';
end $do$;

comment on view ${schema}.history is 'A row for each message that has left a queue whose address has the setting history.';
comment on view ${schema}.store_readable_history is 'Internal. The hidden queues whose history the current role may read.';
comment on column ${schema}.store_readable_history.id is 'The id of the hidden queue.';
comment on column ${schema}.store_readable_history.queue is 'The queue that its messages have left.';
comment on column ${schema}.store_readable_history.departure is 'How all of them left, if it is a deleted queue.';

do $$
declare
  item record;
begin
  for item in
    select attname, col_description(attrelid, attnum) as meaning from pg_attribute
    where attrelid = '${schema}.messages'::regclass and attnum > 0
  loop
    execute format('comment on column ${schema}.history.%I is %L', item.attname, item.meaning);
  end loop;

  -- Whoever may read the messages may read their history.
  perform ${schema}.store_copy_grants('${schema}.messages', '${schema}.history');
end $$;

comment on column ${schema}.history.queue is 'The queue that the message has left.';
comment on column ${schema}.history.prepared_xid is 'Always null.';
comment on column ${schema}.history.receipt is 'Always null.';
comment on column ${schema}.history.left_at is 'When it left.';
comment on column ${schema}.history.outcome is 'Why it left: acknowledged, expired, dead-lettered, moved, deleted or purged.';
comment on column ${schema}.history.left_by is 'The user or database role that removed it, or null for the broker.';
