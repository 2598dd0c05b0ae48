-- A store that is out of service, as an unfinished copy or retired, takes no messages from SQL.

-- The commit that puts the record 'incomplete' or 'fenced' deletes this row. Senders look here and not
-- at the records because an old snapshot can tell that a row has since gone, but not that one has come.
create table ${schema}.store_send_gate (
  id integer primary key
);
insert into ${schema}.store_send_gate
select 1 where not exists (select from ${schema}.store_records where space = 'store' and record_key = 'incomplete');

-- send() and the functions that consume call this only if they find the row gone or touched.
create function ${schema}.store_check_gate(verb text default 'send') returns void language plpgsql as $$
declare
  touched boolean;
  successor text;
begin
  select xmax <> '0' into touched from ${schema}.store_send_gate;
  if found then
    if touched and current_setting('transaction_isolation') <> 'read committed' then
      -- Raises a serialization failure if the row has gone since the snapshot. The retry hears why.
      perform from ${schema}.store_send_gate for share;
    end if;
    return;
  end if;

  select regexp_replace(convert_from(content, 'UTF8'), '^[^ ]* ', '') into successor
  from ${schema}.store_records where space = 'store' and record_key = 'successor';
  if found then
    raise exception 'cannot %: this store is retired, and its contents were moved to %', verb, successor
      using errcode = 'object_not_in_prerequisite_state',
        hint = 'Use that store, or take this one back into use with ''leto data reinstate''.';
  end if;
  if exists (select from ${schema}.store_records where space = 'store' and record_key = 'incomplete') then
    raise exception 'cannot %: a copy into this store is not finished', verb
      using errcode = 'object_not_in_prerequisite_state',
        hint = 'Wait for ''leto data migrate'' or ''leto data import'' to end, or run it again.';
  end if;
  if exists (select from ${schema}.store_records where space = 'store' and record_key = 'fenced') then
    raise exception 'cannot %: the broker is switching to another store', verb
      using errcode = 'serialization_failure', hint = 'Run the transaction again in a moment.';
  end if;
  raise exception 'cannot %: the store was upgraded after this transaction began', verb
    using errcode = 'serialization_failure', hint = 'Run the transaction again.';
end $$;

-- An insert takes this lock before its snapshot. So whoever saw the gate open is listed until they end.
create view ${schema}.store_open_senders as
select coalesce('transaction ' || l.virtualtransaction || ' of the session with the process id ' || l.pid,
                'the prepared transaction ' || l.virtualtransaction || ' (see pg_prepared_xacts)') as sender
from pg_catalog.pg_locks l
join pg_catalog.pg_database d on d.oid = l.database and d.datname = current_database()
where l.relation in (
    select oid from pg_catalog.pg_class where relnamespace = '${schema}'::regnamespace and relname in ('store_outbox', 'store_claims'))
  and l.mode = 'RowExclusiveLock';

comment on table ${schema}.store_send_gate is 'Internal. One row, unless the store is retired, about to be, or an unfinished copy.';
comment on column ${schema}.store_send_gate.id is 'Always 1.';
comment on view ${schema}.store_open_senders is 'Internal. Transactions that have written to the outbox or the claims, and not ended.';
comment on column ${schema}.store_open_senders.sender is 'Where an operator finds the transaction.';

-- For upgrades: whoever has rights on the model gets the same on the new tables and views, and so needs no new grant.
create function ${schema}.store_copy_grants(model regclass, variadic heirs regclass[]) returns void language plpgsql as $$
declare
  acl record;
begin
  for acl in select granted.* from pg_class c, aclexplode(c.relacl) granted where c.oid = model loop
    execute format('grant %s on %s to %s %s', acl.privilege_type, array_to_string(heirs, ', '),
      case acl.grantee when 0 then 'public' else acl.grantee::regrole::text end,
      case when acl.is_grantable then 'with grant option' end);
  end loop;
end $$;

do $$ begin
  perform ${schema}.store_copy_grants('${schema}.store_records', '${schema}.store_send_gate', '${schema}.store_open_senders');
end $$;
