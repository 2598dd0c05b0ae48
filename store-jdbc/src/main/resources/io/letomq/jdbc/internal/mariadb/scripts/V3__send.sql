-- The procedures that send, and those that limit an account. Each statement can be run again.
--
-- Every read is a SELECT with INTO, because a subquery in SET or IF would lock what it reads.

set names utf8mb4 collate utf8mb4_bin, sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION';

drop procedure if exists store_limit_role;
drop procedure if exists limit_sending;
drop procedure if exists limit_reading;
drop procedure if exists limit_consuming;
drop procedure if exists store_check_gate;
drop procedure if exists store_send;
drop procedure if exists send;
drop procedure if exists send_with;
drop procedure if exists send_bytes;
drop procedure if exists store_begin;
drop procedure if exists store_end;
drop procedure if exists store_check_batch;
drop procedure if exists send_all;

delimiter //

create procedure store_limit_role(
  my_role longtext character set utf8mb4, my_action varchar(16) character set utf8mb4, my_patterns longtext character set utf8mb4)
modifies sql data sql security invoker
begin
  declare n integer default 0;
  declare is_valid boolean default length(my_role) between 1 and 512;
  -- It begins with a choice that nothing matches.
  declare my_regex longtext character set utf8mb4 collate utf8mb4_bin default '(?-i)^(?:(?!)';
  declare rest, word longblob;
  if my_patterns is not null then
    set is_valid = is_valid and if(json_valid(my_patterns), json_type(my_patterns) = 'ARRAY', false);
  end if;
  while is_valid and n < json_length(my_patterns) do
    set rest = json_extract(my_patterns, concat('$[', n, ']')), n = n + 1;
    set is_valid = rest like '"_%"', my_regex = concat(my_regex, '|'), rest = concat(json_unquote(convert(rest using utf8mb4)), '.');
    while rest <> '' do
      set word = substring_index(rest, '.', 1), rest = substring(rest, length(word) + 2);
      set my_regex = concat(my_regex, case word
        when '#' then '(?:[.][^.]*+)*'
        when '*' then '[.][^.]*+'
        else convert(concat('[.]\\Q', replace(word, '\\', '\\E\\\\\\Q'), '\\E') using utf8mb4) collate utf8mb4_bin end);
    end while;
  end while;
  if is_valid is not true then
    signal sqlstate '22023' set message_text = 'a limit needs the name of a user, and a JSON array of patterns that are not empty';
  elseif my_patterns is null then
    delete from store_role_limits where role = cast(my_role as binary) and action = cast(my_action as binary);
  else
    replace into store_role_limits values (cast(my_role as binary), my_action, my_patterns, concat(my_regex, ')\\z'));
    -- Every account's events run under this name, so one could shed its limit by scheduling the call.
    insert ignore into store_role_limits values ('event_scheduler', my_action, '[]', '(?!)');
  end if;
end //

create procedure limit_sending(user_name longtext character set utf8mb4, addresses longtext character set utf8mb4)
modifies sql data sql security invoker comment 'Lets a user send only to addresses that match a pattern. Null lifts the limit.'
call store_limit_role(user_name, 'send', addresses) //

create procedure limit_reading(user_name longtext character set utf8mb4, queues longtext character set utf8mb4)
modifies sql data sql security invoker comment 'Shows a user only the queues that match a pattern. Null lifts the limit.'
call store_limit_role(user_name, 'read', queues) //

create procedure limit_consuming(user_name longtext character set utf8mb4, queues longtext character set utf8mb4)
modifies sql data sql security invoker comment 'Lets a user consume only from queues that match a pattern. Null lifts the limit.'
call store_limit_role(user_name, 'consume', queues) //

-- Raises unless the caller's snapshot has the gate open, and its limit allows both halves of address::queue, or the
-- queue. Gives the latch that the caller must then lock.
create procedure store_check_gate(
  verb varchar(16) character set utf8mb4 collate utf8mb4_bin, target longtext character set utf8mb4 collate utf8mb4_bin, out latch bigint)
reads sql data sql security invoker
begin
  declare is_open boolean default true;
  declare is_retired, is_incomplete boolean;
  declare problem varchar(128) character set utf8mb4;
  declare allowed, part longtext character set utf8mb4 collate utf8mb4_bin;
  if verb = 'send' then
    begin
      -- A read that locks would hold the gate, and the gap after the latches. So it goes by the first open latch alone.
      declare exit handler for sqlstate '0A000'
        select (select id from store_send_latches force index (primary) where not shut order by id limit 1) into latch;
      call store_check_isolation();
    end;
  end if;
  if latch is null then
    select (select count(*) from store_send_gate), (select max(id) from store_send_latches) into is_open, latch;
  end if;
  select (select regex from store_limits_in_force where action = if(verb = 'send', 'send', 'consume')) into allowed;
  while allowed is not null and target is not null do
    set part = if(verb = 'send', substring_index(target, '::', 1), target);
    if concat('.', part) not regexp allowed then
      set problem = concat('cannot ', verb, ': permission denied for ''', left(part, 30), '''. The owner of the store sets the limits');
      signal sqlstate '42501' set message_text = problem;
    end if;
    set target = if(length(part) < length(target), substring(target, char_length(part) + 3), null);
  end while;
  if not is_open then
    select max(record_key = 'successor'), max(record_key = 'incomplete') into is_retired, is_incomplete
    from store_records where space = 'store';
    set problem = concat('cannot ', verb, ': ', case
      when is_retired then 'this store is retired. Use its successor, or run ''leto data reinstate'''
      when is_incomplete then 'a copy into this store is not finished'
      else 'the broker is switching to another store. Run the transaction again in a moment' end);
    if is_retired or is_incomplete then
      signal sqlstate '55000' set message_text = problem;
    end if;
    signal sqlstate '40001' set message_text = problem;
  end if;
end //

-- Checks everything here, in the caller's transaction, so that the broker meets no row that it cannot read.
create procedure store_send(
  address longtext character set utf8mb4, content longblob, is_text boolean,
  properties longtext character set utf8mb4, options longtext character set utf8mb4)
modifies sql data sql security invoker
begin
  declare sent_ms bigint default timestampdiff(microsecond, '1970-01-01', utc_timestamp(3)) div 1000;
  declare priority bigint default 4;
  declare delay_ms, expires_in_ms, latch bigint;
  declare correlation_id, duplicate_id, group_id, message_type, reply_to, content_type, routing_type, problem, flat_object
    longtext character set utf8mb4;
  declare headers longtext character set utf8mb4 default '';
  -- The insert found its latch shut.
  declare exit handler for 1048 signal sqlstate '40001'
    set message_text = 'cannot send: the store was closed after this transaction began. Run it again';

  set properties = coalesce(properties, '{}'), options = coalesce(options, '{}');
  if length(properties) > 32 * 1024 or length(options) > 32 * 1024 then
    set problem = 'the properties or the options are longer than 32 KiB';
  elseif cast(concat(properties, options) as binary) <> '{}{}' or length(options) <> 2 then
    -- MariaDB's own check lets through some text that is not JSON. V is a value, C a character and ~ space.
    set flat_object = replace(replace(replace(
      '(?-i)^~\\{~(?:"C++"~:~V~(?:,~"C++"~:~V~)*+)?\\}~\\z',
      'V', '(?:"C*+"|-?(?:0|[1-9][0-9]*+)(?:[.][0-9]++)?(?:[eE][+-]?[0-9]{1,3})?|true|false|null)'),
      'C', '(?:[^"\\\\\\x00-\\x1f]++|\\\\["\\\\/bfnrt]|\\\\u[0-9a-fA-F]{4})'),
      '~', '[ \\t\\r\\n]*+');
    if not (properties regexp flat_object and json_valid(properties)) then
      set problem = 'the properties must be a JSON object of named strings, numbers and booleans';
    elseif not (options regexp flat_object and json_valid(options)) then
      set problem = 'the options must be a JSON object of strings and numbers';
    elseif properties regexp '[0-9]{19}|[0-9][eE]' then
      select min('a property does not fit in 64 bits; send it as a string') into problem
      from json_table(json_extract(properties, '$.*'), '$[*]' columns (item json path '$')) items
      where case when json_type(item) not in ('STRING', 'BOOLEAN', 'NULL')
        then cast(concat(item) as decimal(65)) not between -9223372036854775808 and 9223372036854775807 end;
    end if;
  end if;

  if problem is null and length(options) > 2 then
    select min(case
      when cast(name as binary) in ('priority', 'delay_ms', 'expires_in_ms') then
        if(concat(json_extract(options, concat('$.', name))) regexp '^(-?[0-9]{1,15}|null)$', null, concat(name, ' must be a whole number'))
      when cast(name as binary) not in ('correlation_id', 'duplicate_id', 'group_id', 'type', 'reply_to', 'content_type', 'routing_type')
        then concat('there is no option ', left(name, 40))
      end) into problem
    from json_table(json_keys(options), '$[*]' columns (name longtext character set utf8mb4 path '$')) given;
  end if;
  if problem is null and length(options) > 2 then
    select coalesce(o.priority, 4), o.delay_ms, o.expires_in_ms, o.correlation_id, o.duplicate_id, o.group_id, o.type, o.reply_to,
           o.content_type, lower(o.routing_type)
    into priority, delay_ms, expires_in_ms, correlation_id, duplicate_id, group_id, message_type, reply_to, content_type, routing_type
    from json_table(options, '$' columns (
      priority bigint path '$.priority', delay_ms bigint path '$.delay_ms', expires_in_ms bigint path '$.expires_in_ms',
      correlation_id longtext character set utf8mb4 path '$.correlation_id',
      duplicate_id longtext character set utf8mb4 path '$.duplicate_id',
      group_id longtext character set utf8mb4 path '$.group_id', type longtext character set utf8mb4 path '$.type',
      reply_to longtext character set utf8mb4 path '$.reply_to', content_type longtext character set utf8mb4 path '$.content_type',
      routing_type longtext character set utf8mb4 path '$.routing_type')) o;
    set headers = concat(', ', json_object(
      'group_id', group_id, 'type', message_type, 'reply_to', reply_to, 'content_type', content_type, 'routing_type', routing_type));
    set problem = case
      when priority not between 0 and 9 then 'the priority must be 0 to 9'
      when delay_ms not between 0 and 3155760000000 then 'the delay must be between 0 and 100 years'
      when expires_in_ms not between 1 and 3155760000000 then 'expires_in_ms must be between 1 millisecond and 100 years'
      when length(correlation_id) > 1000 then 'the correlation id is longer than 1000 bytes'
      when length(duplicate_id) not between 1 and 255 then 'the duplicate id must be 1 to 255 bytes long'
      when length(group_id) not between 1 and 1000 then 'the group id must be 1 to 1000 bytes long'
      when length(message_type) > 1000 then 'the type is longer than 1000 bytes'
      when length(reply_to) > 1000 then 'reply_to is longer than 1000 bytes'
      when cast(reply_to as binary) in ('', 'queue://', 'topic://', 'temp-queue://', 'temp-topic://') then 'reply_to names no address'
      when length(content_type) not between 1 and 255 or content_type regexp '(?-i)[^ -~]'
        then 'the content type must be 1 to 255 characters of printable ASCII'
      when cast(routing_type as binary) not in ('anycast', 'multicast') then 'the routing type must be anycast or multicast'
      when locate(x'00', cast(concat_ws('', duplicate_id, group_id, reply_to) as binary)) > 0 then 'an id or a name holds NUL'
    end;
  end if;

  set problem = coalesce(problem, case
    when address is null or length(address) not between 1 and 1000 or locate(x'00', cast(address as binary)) > 0
      then 'the address must be 1 to 1000 bytes long, without NUL'
    when cast(substring_index(address, '::', 1) as binary) in ('activemq.management', 'hornetq.management', 'jms.queue.hornetq.management')
      then 'the management address takes no messages from SQL'
    when content is null then 'the body is null; give an empty one for none'
    when length(content) > 8 * 1024 * 1024 then concat('the body has ', length(content), ' bytes, and the limit is 8 MiB')
  end);
  if problem is not null then
    set problem = concat('cannot send: ', problem);
    signal sqlstate '22023' set message_text = problem;
  end if;

  call store_check_gate('send', address, latch);
  -- The latch is locked within the insert, so that it is held until the row commits, in auto-commit mode too.
  -- For a caller that has turned its checks off, MariaDB would lock an empty table whole.
  /*M! set statement unique_checks = 1 for */
  insert into store_outbox (
    session_id, sent_ms, deliver_ms, expires_ms, priority, is_text, size, address, correlation_id, duplicate_id, properties, content)
  values (
    (select connection_id() from store_send_latches where id = latch and not shut lock in share mode),
    sent_ms, if(delay_ms > 0, sent_ms + delay_ms, 0), coalesce(sent_ms + expires_in_ms, 0), priority, is_text,
    length(content) + length(properties), address, correlation_id, duplicate_id, concat('[', properties, headers, ']'), content);
  set @leto_message_id = concat('ID:', lower(insert(insert(insert(insert(
    concat(hex(sent_ms << 16 | 1 << 60 | 4096), hex(last_insert_id() | 1 << 63)), 21, 0, '-'), 17, 0, '-'), 13, 0, '-'), 9, 0, '-')));
end //

create procedure send(
  address longtext character set utf8mb4, body longtext character set utf8mb4, properties longtext character set utf8mb4)
modifies sql data comment 'Enqueues a text if, and only if, the calling transaction commits.'
call store_send(address, cast(body as binary), true, properties, null) //

create procedure send_with(
  address longtext character set utf8mb4, body longtext character set utf8mb4,
  properties longtext character set utf8mb4, options longtext character set utf8mb4)
modifies sql data comment 'As send, with a JSON object of headers and times.'
call store_send(address, cast(body as binary), true, properties, options) //

create procedure send_bytes(
  address longtext character set utf8mb4, body longblob, properties longtext character set utf8mb4, options longtext character set utf8mb4)
modifies sql data comment 'As send_with, for a body of bytes.'
call store_send(address, body, false, properties, options) //

-- With store_end, makes a call all or nothing. In auto-commit mode each of its statements would commit by itself.
create procedure store_begin(out is_own_transaction boolean)
sql security invoker
begin
  -- Outside a transaction a savepoint ends at once.
  declare exit handler for 1305 begin
    set is_own_transaction = true;
    set transaction isolation level read committed;
    start transaction;
    savepoint leto_own_transaction;
  end;
  -- A cancelled call leaves its own transaction open. What the caller has run since was meant to commit at once.
  if @@autocommit then
    begin
      declare exit handler for 1305 begin end;
      release savepoint leto_own_transaction;
      commit and no chain no release;
    end;
  end if;
  set is_own_transaction = false;
  savepoint leto_call;
  release savepoint leto_call;
  savepoint leto_call;
end //

create procedure store_end(is_own_transaction boolean, has_succeeded boolean)
sql security invoker
begin
  -- A deadlock has taken the savepoint with it.
  declare continue handler for 1305 begin end;
  if is_own_transaction and has_succeeded then
    commit and no chain no release;
  elseif is_own_transaction then
    rollback and no chain no release;
  elseif not has_succeeded then
    rollback to savepoint leto_call;
  end if;
end //

create procedure store_check_batch(items longtext character set utf8mb4)
sql security invoker
begin
  declare is_valid boolean default if(json_valid(items), json_type(items) = 'ARRAY' and json_length(items) <= 10000, false);
  if is_valid then
    select count(*) = 0 into is_valid from json_table(items, '$[*]' columns (item json path '$')) given
    where (json_type(item) = 'STRING') is not true;
  end if;
  if not is_valid then
    signal sqlstate '22023' set message_text = 'a batch must be a JSON array of up to 10000 strings';
  end if;
end //

create procedure send_all(
  address longtext character set utf8mb4, bodies longtext character set utf8mb4,
  properties longtext character set utf8mb4, options longtext character set utf8mb4)
modifies sql data comment 'As send_with, for each text of a JSON array. Returns their message ids.'
begin
  declare is_own_transaction boolean;
  declare my_body longtext character set utf8mb4;
  declare ids longtext character set utf8mb4 default '';
  declare each_body cursor for
    select body from json_table(bodies, '$[*]' columns (body longtext character set utf8mb4 path '$')) given;
  call store_check_batch(bodies);
  if if(json_valid(options), json_type(json_extract(options, '$.duplicate_id')) <> 'NULL', false)
      or if(json_valid(properties), json_type(json_extract(properties, '$._AMQ_DUPL_ID')) <> 'NULL', false) then
    signal sqlstate '22023' set message_text = 'cannot send: a batch takes no duplicate id, since all but its first message would be dropped';
  end if;
  call store_begin(is_own_transaction);
  open each_body;
  begin
    declare exit handler for not found close each_body;
    declare exit handler for sqlexception begin
      call store_end(is_own_transaction, false);
      resignal;
    end;
    loop
      fetch each_body into my_body;
      call store_send(address, cast(my_body as binary), true, properties, options);
      set ids = concat(ids, ',"', @leto_message_id, '"');
    end loop;
  end;
  call store_end(is_own_transaction, true);
  select message_id from json_table(concat('[', substring(ids, 2), ']'), '$[*]' columns (message_id varchar(64) path '$')) sent;
end //

delimiter ;
