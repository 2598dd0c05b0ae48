-- send() with every header and no NOTIFY, send_all(), the view outbox, and limits for roles.

-- Nothing here waits for a lock that send() holds, since an application may never be without a
-- transaction that has called it. So store_outbox keeps its columns. A row's properties are now a JSON
-- array: the sender's properties, then an object of headers if there are any. Its message id is a UUID
-- made of sent_ms and id. A row whose properties are an object is known as 'ID:outbox-' and its id.

alter table ${schema}.store_outbox set (toast_tuple_target = 8160);

-- What the broker looks at to learn of new rows. age() counts up to the next transaction id, and must
-- be evaluated after last_value is read.
create view ${schema}.store_outbox_sequence as
select last_value as last_id, pg_current_snapshot()::text as snapshot,
       age(pg_snapshot_xmax(pg_current_snapshot())::xid) as newer_transactions
from ${schema}.store_outbox_id_seq;

create table ${schema}.store_role_limits (
  role regrole not null,
  action text not null,
  patterns text[] not null,
  regex text not null,
  primary key (role, action)
);

create view ${schema}.role_limits as
select role, action, patterns from ${schema}.store_role_limits, (select) read_only;

-- The regex is for a name with a dot before it, so that every word has one.
create function ${schema}.store_limit_role(role regrole, action text, patterns text[]) returns void language plpgsql as $$
begin
  if role is null or exists (select from unnest(patterns) pattern where coalesce(pattern, '') = '') then
    raise exception 'a limit needs a role, and patterns that are not empty' using errcode = 'invalid_parameter_value';
  end if;
  if patterns is not null and (has_table_privilege(role::oid, '${schema}.store_role_limits', 'update') or case action
      when 'read' then has_table_privilege(role::oid, '${schema}.store_entries', 'select')
      else has_table_privilege(role::oid, '${schema}.store_outbox', 'insert') end) then
    raise exception 'the role % has rights on the store''s own tables, so the limit would not hold', role
      using errcode = 'invalid_parameter_value', hint = 'Limit a role that has only the grants of a sender or a reader.';
  end if;
  delete from ${schema}.store_role_limits l where l.role = store_limit_role.role and l.action = store_limit_role.action;
  insert into ${schema}.store_role_limits
  select role, action, patterns, '^(?:' || array_to_string(array(
    select (
      select string_agg(case word
        when '#' then '(?:[.][^.]*)*'
        when '*' then '[.][^.]*'
        else '[.]' || regexp_replace(word, E'[][(){}^$*+?|\\\\]', E'\\\\\\&', 'g') end, '' order by n)
      from string_to_table(pattern, '.') with ordinality words (word, n))
    from unnest(patterns) pattern), '|') || ')$'
  where patterns is not null;
end $$;

create function ${schema}.limit_sending(role regrole, addresses text[]) returns void language sql
as $$ select ${schema}.store_limit_role(role, 'send', addresses) $$;

create function ${schema}.limit_reading(role regrole, queues text[]) returns void language sql
as $$ select ${schema}.store_limit_role(role, 'read', queues) $$;

-- A name must match every row. The login counts as well as the role it has taken, or SET ROLE would
-- shed a limit. Superusers are members of every role, hence the exception for those who set the limits.
create view ${schema}.store_limits_in_force as
select l.action, string_agg(l.regex, '|') as regex
from (values (session_user), (current_user), (nullif(current_setting('role'), 'none')::name)) acting (name)
join ${schema}.store_role_limits l on pg_has_role(acting.name, l.role::oid, 'usage')
where not has_table_privilege(acting.name, '${schema}.store_role_limits'::regclass::oid, 'update')
group by acting.name, l.action;

-- The views reach entries only through the ids that this one gives, so no condition of a reader's
-- ever sees a hidden row. A barrier around them as well would make them render what they then filter out.
create view ${schema}.store_readable_queues with (security_barrier) as
select id, name, address, routing_type, filter from ${schema}.store_queues
where origin <> 'HISTORY' and '.' || name ~ all (array(select regex from ${schema}.store_limits_in_force where action = 'read'));

-- A header starts with the id: seven bits a byte, low bits first.
create function ${schema}.store_message_id(header bytea) returns bigint language plpgsql immutable strict parallel safe as $$
declare
  id bigint := 0;
begin
  for i in 0 .. least(length(header), 10) - 1 loop
    id := id | ((get_byte(header, i) & 127)::bigint << (7 * i));
    exit when get_byte(header, i) < 128;
  end loop;
  return id;
end $$;

create or replace view ${schema}.addresses with (security_barrier) as
select a.name, a.anycast, a.multicast, q.name as queue, lower(q.routing_type) as routing_type, q.filter
from ${schema}.store_addresses a
left join ${schema}.store_queues q on q.address = a.name and q.origin <> 'HISTORY'
where '.' || coalesce(q.name, a.name collate "default") ~ all (array(select regex from ${schema}.store_limits_in_force where action = 'read'));

-- The Artemis client can show only a UUID as the id, and only one of version 1. A query inlines this.
create function ${schema}.store_outbox_uuid(sent_ms bigint, id bigint) returns uuid language sql stable parallel safe
return concat(to_hex(sent_ms * 65536 | x'1000000000001000'::bigint), to_hex(id | x'8000000000000000'::bigint))::uuid;

-- These messages are in no queue yet, so a role that may read only some queues sees none.
-- Those that were copied from another store are records, whose contents only the broker can read.
create view ${schema}.outbox with (security_barrier) as
select case
         when o.properties like '[%' then 'ID:' || ${schema}.store_outbox_uuid(sent_ms, id)
         else 'ID:outbox-' || lpad(id::text, 19, '0')
       end as message_id,
       address, headers ->> 'routing_type' as routing_type, correlation_id, headers ->> 'group_id' as group_id,
       headers ->> 'type' as type, headers ->> 'reply_to' as reply_to, headers ->> 'content_type' as content_type, duplicate_id, priority,
       ${schema}.store_time(sent_ms) as sent_at,
       statement_timestamp() - ${schema}.store_time(sent_ms) as age,
       ${schema}.store_time(nullif(expires_ms, 0)) as expires_at,
       ${schema}.store_time(nullif(deliver_ms, 0)) as deliver_at,
       length(content) as size, jsonb_strip_nulls(coalesce(o.properties::jsonb -> 0, o.properties::jsonb)) as properties,
       content as body, ${schema}.store_text(case when is_text then 'UTF8' else 'BYTES' end, content) as body_text
from (
  select * from ${schema}.store_outbox
  union all
  select unknown.* from ${schema}.store_records, unnest(array[null::${schema}.store_outbox]) unknown where space = 'outbox') o,
  lateral (select o.properties::jsonb -> 1 as headers) parsed
where not exists (select from ${schema}.store_limits_in_force where action = 'read');

-- One text for the three types of body, since a call from each to a shared function would add to
-- every application's transaction. PL/pgSQL prepares an expression anew in each transaction that reaches
-- it, so what most calls do not need stands behind a short test.
do $do$
declare
  template constant text := $template$
create function ${schema}.send(
  address text, body BODY_TYPE, properties jsonb default '{}', correlation_id text default null, priority integer default 4,
  delay interval default null, expires_in interval default null, duplicate_id text default null,
  group_id text default null, type text default null, reply_to text default null, content_type text default null,
  routing_type text default null)
returns text language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
  sent_ms bigint := floor(date_part('epoch', clock_timestamp()) * 1000);
  content bytea := BODY_BYTES;
  properties_text text := concat('[', coalesce(properties, '{}'), JSON_END);
  deliver_ms bigint;
  expires_ms bigint;
  problem text;
  row_id bigint;
  limits_exist boolean;
  surely_open boolean;
begin
  -- The broker finds rows that commit late by their transaction's id, which must come before the row's.
  -- Everything is checked here, in the caller's transaction, so that the broker meets no row that it cannot read.
  if pg_current_xact_id() is null or (
      address <> '' and octet_length(address) <= 1000 and address not like '%.management%' and priority between 0 and 9
      and length(content) <= 8 * 1024 * 1024 and octet_length(properties_text) <= 32 * 1024) is not true
      or properties @? 'strict $ ? (@.type() != "object" || exists(@."") || exists(@.* ? (
        @.type() == "object" || @.type() == "array" || @ < -9223372036854775808 || @ > 9223372036854775807)))' then
    problem := case
      when address is null or address = '' or octet_length(address) > 1000 then 'the address must be 1 to 1000 bytes long'
      when split_part(address, '::', 1) in ('activemq.management', 'hornetq.management', 'jms.queue.hornetq.management')
        then 'the management address takes no messages from SQL'
      when content is null then 'the body is null; give an empty one for none'
      when length(content) > 8 * 1024 * 1024 then format('the body has %s bytes, and the limit is 8 MiB', length(content))
      when priority is null or priority not between 0 and 9 then 'the priority must be 0 to 9'
      when jsonb_typeof(properties) <> 'object' then 'the properties must be a JSON object'
      when octet_length(properties::text) > 32 * 1024 then 'the properties are longer than 32 KiB'
      else (
        select min(case
          when key = '' then 'a property has no name'
          when jsonb_typeof(value) in ('object', 'array') then format('the property %L must be a string, a number or a boolean', key)
          when jsonb_typeof(value) <> 'number' then null
          when value::numeric not between -9223372036854775808 and 9223372036854775807
            then format('the property %L does not fit in 64 bits; send it as a string', key)
        end) from jsonb_each(properties))
    end;
  end if;
  if num_nonnulls(problem, correlation_id, duplicate_id, group_id, type, reply_to, content_type, routing_type, delay, expires_in) > 0 then
    if coalesce(correlation_id, duplicate_id, group_id, type, reply_to) is not null then
      problem := coalesce(problem, case
        when octet_length(correlation_id) > 1000 then 'the correlation id is longer than 1000 bytes'
        when octet_length(duplicate_id) not between 1 and 255 then 'the duplicate id must be 1 to 255 bytes long'
        when octet_length(group_id) not between 1 and 1000 then 'the group id must be 1 to 1000 bytes long'
        when octet_length(type) > 1000 then 'the type is longer than 1000 bytes'
        when octet_length(reply_to) > 1000 then 'reply_to is longer than 1000 bytes'
        when reply_to = any ('{"",queue://,topic://,temp-queue://,temp-topic://}') then 'reply_to names no address'
      end);
    end if;
    if coalesce(content_type, routing_type) is not null then
      routing_type := lower(routing_type collate "C");
      problem := coalesce(problem, case
        when octet_length(content_type) not between 1 and 255 or content_type ~ '[^ -~]'
          then 'the content type must be 1 to 255 characters of printable ASCII'
        when routing_type not in ('anycast', 'multicast') then 'the routing type must be anycast or multicast'
      end);
    end if;
    if coalesce(delay, expires_in) is not null then
      problem := coalesce(problem, case
        when delay not between '0' and '100 years' then 'the delay must be between 0 and 100 years'
        when expires_in not between '1 millisecond' and '100 years' then 'expires_in must be between 1 millisecond and 100 years'
      end);
      if problem is null then
        deliver_ms := sent_ms + extract(epoch from nullif(delay, '0')) * 1000;
        expires_ms := sent_ms + extract(epoch from expires_in) * 1000;
      end if;
    end if;
    if problem is not null then
      raise exception 'cannot send: %', problem using errcode = 'invalid_parameter_value';
    end if;
    if coalesce(group_id, type, reply_to, content_type, routing_type) is not null then
      properties_text := concat('[', coalesce(properties, '{}'), ', ', json_build_object(
        'group_id', group_id, 'type', type, 'reply_to', reply_to, 'content_type', CONTENT_TYPE, 'routing_type', routing_type), ']');
    end if;
  end if;

  insert into ${schema}.store_outbox
    (sent_ms, deliver_ms, expires_ms, priority, is_text, address, correlation_id, duplicate_id, properties, content)
  values (sent_ms, coalesce(deliver_ms, 0), coalesce(expires_ms, 0), priority, IS_TEXT, address, correlation_id, duplicate_id,
    properties_text, content)
  returning id, exists (select from ${schema}.store_role_limits where action = 'send'),
    exists (select from ${schema}.store_send_gate g where g.xmax = '0')
  into row_id, limits_exist, surely_open;
  -- The script before made the gate, and says why it is asked within the insert.
  if not surely_open then
    perform ${schema}.store_check_gate();
  end if;

  if limits_exist then
    -- Both halves of address::queue, since naming a queue can make it.
    if exists (
      select from ${schema}.store_limits_in_force l, string_to_table(address, '::') part
      where l.action = 'send' and '.' || part !~ l.regex
    ) then
      raise exception 'permission denied to send to %', quote_literal(address) using errcode = 'insufficient_privilege',
        hint = 'The schema''s owner can allow it with limit_sending().';
    end if;
  end if;
  return concat('ID:', ${schema}.store_outbox_uuid(sent_ms, row_id));
end $$;

-- The first message goes through send(), which checks what all have in common. The others are copies of its row.
create function ${schema}.send_all(
  address text, bodies BODY_TYPE[], properties jsonb default '{}', correlation_id text default null, priority integer default 4,
  delay interval default null, expires_in interval default null, group_id text default null, type text default null,
  reply_to text default null, content_type text default null, routing_type text default null)
returns setof text language plpgsql security definer set search_path = pg_catalog, pg_temp set enable_seqscan = off set jit = off as $$
declare
  first_id bigint;
begin
  if (cardinality(bodies) <= 10000 and coalesce(array_ndims(bodies), 1) = 1) is not true then
    raise exception 'cannot send: the bodies must be a list of at most 10000' using errcode = 'invalid_parameter_value';
  elsif properties ->> '_AMQ_DUPL_ID' is not null then
    raise exception 'cannot send: a batch takes no duplicate id, since all but its first message would be dropped'
      using errcode = 'invalid_parameter_value';
  elsif cardinality(bodies) = 0 then
    return;
  end if;
  return next ${schema}.send(address, bodies[array_lower(bodies, 1)], properties, correlation_id, priority, delay, expires_in,
    null, group_id, type, reply_to, content_type, routing_type);
  first_id := currval('${schema}.store_outbox_id_seq');

  return query
  insert into ${schema}.store_outbox as sent (sent_ms, deliver_ms, expires_ms, priority, is_text, address, correlation_id, properties, content)
  select o.sent_ms, o.deliver_ms, o.expires_ms, o.priority, o.is_text, o.address, o.correlation_id, o.properties,
         -- For a bad body, send() raises with the reason.
         case when length(bytes) <= 8 * 1024 * 1024 then bytes else ${schema}.send(o.address, body)::bytea end
  from ${schema}.store_outbox o, lateral (
    select body, BODY_BYTES as bytes from (select unnest(bodies) as body offset 1) others where o.id is not null offset 0) encoded
  where o.id = first_id
  returning concat('ID:', ${schema}.store_outbox_uuid(sent.sent_ms, sent.id));
end $$ $template$;
  kind record;
begin
  for kind in
    select * from (values
      ('text', 'convert_to(body, ''UTF8'')', 'true', 'content_type', ']'),
      ('jsonb', 'convert_to(body::text, ''UTF8'')', 'true', 'coalesce(content_type, ''application/json'')', ', {"content_type": "application/json"}]'),
      ('bytea', 'body', 'false', 'content_type', ']')) kinds (body_type, body_bytes, is_text, content_type, json_end)
  loop
    execute replace(replace(replace(replace(replace(template, 'BODY_TYPE', kind.body_type), 'BODY_BYTES', kind.body_bytes),
      'IS_TEXT', kind.is_text), 'CONTENT_TYPE', kind.content_type), 'JSON_END', quote_literal(kind.json_end));
  end loop;
end $do$;

-- Whoever could send or read keeps that right, and the new objects belong to the owner of the old ones.
do $$
declare
  owner constant regrole := (select relowner from pg_class where oid = '${schema}.store_outbox'::regclass);
  old_send constant text := '${schema}.send(text, %s, jsonb, text, integer, interval, interval, text)';
  new_send constant text := '${schema}.send(text, %s, jsonb, text, integer, interval, interval, text, text, text, text, text, text)';
  send_all constant text := '${schema}.send_all(text, %s[], jsonb, text, integer, interval, interval, text, text, text, text, text)';
  body_type text;
  item record;
begin
  foreach body_type in array array['text', 'jsonb', 'bytea'] loop
    execute format('revoke execute on function %s, %s from public', format(new_send, body_type), format(send_all, body_type));
    execute format('comment on function %s is %L', format(new_send, body_type),
      'Enqueues a message if, and only if, the calling transaction commits. Returns its message id.');
    execute format('comment on function %s is %L', format(send_all, body_type),
      'Sends a message for each body, all with the same properties and headers. Returns their message ids.');
  end loop;

  for item in
    select format(new_send, new_type) || ', ' || format(send_all, new_type) as functions, acl.*
    from (values ('text', 'text'), ('text', 'jsonb'), ('bytea', 'bytea')) heirs (old_type, new_type)
    join pg_proc p on p.oid = format(old_send, old_type)::regprocedure, aclexplode(p.proacl) acl
  loop
    execute format('grant execute on function %s to %s %s', item.functions,
      case item.grantee when 0 then 'public' else item.grantee::regrole::text end,
      case when item.is_grantable then 'with grant option' end);
  end loop;
  perform ${schema}.store_copy_grants('${schema}.messages', '${schema}.outbox');
  perform ${schema}.store_copy_grants('${schema}.store_outbox', '${schema}.store_outbox_sequence');

  for item in
    select 'table ' || oid::regclass as object from pg_class
    where relnamespace = '${schema}'::regnamespace and relowner <> owner and relname in (
      'store_outbox_sequence', 'store_role_limits', 'role_limits', 'store_limits_in_force', 'store_readable_queues', 'outbox')
    union all
    select 'function ' || oid::regprocedure from pg_proc
    where pronamespace = '${schema}'::regnamespace and proowner <> owner and proname in (
      'send', 'send_all', 'store_limit_role', 'limit_sending', 'limit_reading', 'store_message_id', 'store_outbox_uuid')
  loop
    execute format('alter %s owner to %s', item.object, owner);
  end loop;

  -- An application's rule or BEGIN ATOMIC function is bound to the old function itself, which then has to stay.
  foreach body_type in array array['text', 'bytea'] loop
    begin
      execute 'drop function ' || format(old_send, body_type);
    exception when dependent_objects_still_exist then
      execute format('alter function %s rename to store_bound_send', format(old_send, body_type));
      execute format($bound$
        create or replace function ${schema}.store_bound_send(
          address text, body %s, properties jsonb default '{}', correlation_id text default null, priority integer default 4,
          delay interval default null, expires_in interval default null, duplicate_id text default null)
        returns text language sql
        as 'select ${schema}.send(address, body, properties, correlation_id, priority, delay, expires_in, duplicate_id)'$bound$, body_type);
    end;
  end loop;
end $$;

drop function ${schema}.store_send;

-- A view calls them with the rights of its reader. They read nothing but their arguments.
grant execute on function ${schema}.store_message_id, ${schema}.store_outbox_uuid to public;

comment on view ${schema}.outbox is 'What send() has committed and the broker has not yet routed.';
comment on view ${schema}.role_limits is 'The roles that may send to only some addresses, or read or consume only some queues.';
comment on function ${schema}.limit_sending is 'Lets a role and its members send only to addresses that match a pattern. Null lifts the limit.';
comment on function ${schema}.limit_reading is 'Shows a role and its members only the queues that match a pattern. Null lifts the limit.';
comment on table ${schema}.store_role_limits is 'Internal. See the view role_limits.';
comment on view ${schema}.store_limits_in_force is 'Internal. The limits that hold for this session.';
comment on view ${schema}.store_readable_queues is 'Internal. The queues that this session may see.';
comment on view ${schema}.store_outbox_sequence is 'Internal. What the broker watches for new outbox rows.';

do $$
declare
  meanings constant jsonb := '{
    "action": "send, read or consume.",
    "address": "The address that it was sent to, or is bound to.",
    "age": "The time since send() was called.",
    "body": "The payload.",
    "body_text": "The payload as text. Null if it is not text.",
    "content_type": "The media type of the body.",
    "correlation_id": "The correlation id.",
    "deliver_at": "When it is due, if it is delayed.",
    "duplicate_id": "The id by which a repeated message is dropped.",
    "expires_at": "When it expires, if ever.",
    "filter": "The selector that a message must match to enter the queue.",
    "group_id": "The message group.",
    "id": "The id of the queue.",
    "last_id": "The latest id that was given to an outbox row.",
    "message_id": "The id that send() returned.",
    "name": "Its name.",
    "newer_transactions": "How many transaction ids have been given out from the xmax of the snapshot on.",
    "patterns": "The names that are allowed, with * for one word and # for any number.",
    "priority": "0 to 9; higher goes first.",
    "properties": "The properties.",
    "regex": "Matches a dot followed by an allowed name.",
    "reply_to": "Where replies should go.",
    "role": "The role that is limited, together with its members.",
    "routing_type": "anycast or multicast.",
    "sent_at": "When send() was called.",
    "size": "The length of the body in bytes.",
    "snapshot": "The snapshot of the reading statement.",
    "type": "JMSType, or the subject in AMQP."
  }';
  item record;
begin
  for item in
    select c.oid::regclass as relation, a.attname
    from pg_class c join pg_attribute a on a.attrelid = c.oid and a.attnum > 0
    where c.relnamespace = '${schema}'::regnamespace and col_description(c.oid, a.attnum) is null and c.relname in (
      'outbox', 'role_limits', 'store_outbox_sequence', 'store_role_limits',
      'store_limits_in_force', 'store_readable_queues')
  loop
    execute format('comment on column %s.%I is %L', item.relation, item.attname, meanings ->> item.attname::text);
  end loop;
end $$;

-- Compressing a large body costs its sender more than writing it. That is not worth a wait.
do $$
begin
  lock table ${schema}.store_outbox nowait;
  alter table ${schema}.store_outbox alter content set storage external;
exception when lock_not_available then
  null;
end $$;
