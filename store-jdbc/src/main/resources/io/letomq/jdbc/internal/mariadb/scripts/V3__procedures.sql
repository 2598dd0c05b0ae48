-- The procedures that applications call. Each statement can be run again.
--
-- Every read is a SELECT with INTO, because a subquery in SET or IF would lock what it reads.

set names utf8mb4 collate utf8mb4_bin, sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION';

drop procedure if exists store_check_gate;
drop procedure if exists store_check_caller;
drop procedure if exists store_send;

drop procedure if exists send;
drop procedure if exists send_with;
drop procedure if exists send_bytes;
drop procedure if exists acknowledge;
drop procedure if exists receive;

delimiter //

-- Raises unless the caller's snapshot has the gate open. Gives the latch that the caller must then lock.
create procedure store_check_gate(verb varchar(16) character set utf8mb4, out latch bigint)
reads sql data sql security invoker
begin
  declare is_open, is_retired, is_incomplete boolean;
  declare problem varchar(128) character set utf8mb4;
  select (select count(*) from store_send_gate), (select max(id) from store_send_latches) into is_open, latch;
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

-- Does nothing. But it holds dynamic SQL, so the server raises 1336 if a trigger or a function calls it.
create procedure store_check_caller()
sql security invoker
if false then
  prepare store_nothing from 'do 0';
end if //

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

  call store_check_gate('send', latch);
  -- The latch is locked within the insert, so that it is held until the row commits, in auto-commit mode too.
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

create procedure acknowledge(receipt longtext character set utf8mb4, out claimed boolean)
modifies sql data comment 'Takes a message out of its queue if the calling transaction commits. True for only one committed transaction.'
body: begin
    declare my_queue_key, my_serial, my_queue_id, latch, seen_commit, later_commit, horizon bigint;
  -- The session's. The servers do not show what SET TRANSACTION has chosen for one transaction.
  declare isolation_level varchar(16) character set utf8mb4
    default replace(/*M! @@tx_isolation */ /*!80000 @@transaction_isolation */, '-', ' ');
  declare looks integer default 0;

  declare receipt_key, mark, forgotten varbinary(32);
  declare my_lane integer;
  declare is_ours, is_old, is_drained boolean;
    declare continue handler for 1062 set claimed = false;
  declare exit handler for 1336 signal sqlstate '0A000'
    set message_text = 'acknowledge is not offered in a trigger or a function unless binlog_format is ROW. Call it directly';

  -- The insert found its latch shut.
  declare exit handler for 1048 signal sqlstate '40001'
    set message_text = 'cannot acknowledge: the store was closed after this transaction began. Run it again';

  if (receipt regexp '(?-i)^[0-9a-f]{8}-[0-9a-f]{8}-[34][0-9a-f]{15}$' and length(receipt) = 34) is not true then
    signal sqlstate '22023'
      set message_text = 'cannot acknowledge: that is not a receipt. Pass the property _LETO_RECEIPT, or the column messages.receipt';
  end if;
    -- The one would lock the rows that every commit of the broker's needs. The other would believe a claim that is then rolled back.
  if isolation_level in ('SERIALIZABLE', 'READ UNCOMMITTED') then
    signal sqlstate '0A000'
      set message_text = 'acknowledge is not offered under SERIALIZABLE or READ UNCOMMITTED. Use REPEATABLE READ or READ COMMITTED';

  end if;
    -- Where statements may be logged as text, each read within a trigger or a function locks as well.
  if @@log_bin and @@binlog_format <> 'ROW' then
    call store_check_caller();
  end if;
  set claimed = false, receipt_key = substring(receipt, 10), my_queue_key = conv(substring(receipt, 10, 8), 16, 10),
      my_serial = cast(conv(substring(receipt, 19), 16, 10) as signed) - 4611686018427387904;

  call store_check_gate('acknowledge', latch);
  select (select left(content, 8) = cast(left(receipt, 8) as binary) from store_records where space = 'store' and record_key = 'node-id'),
         (select max(id) from store_queues where queue_key = my_queue_key and origin <> 'HISTORY'),
         n, committed_at < utc_timestamp(6) - interval 1 minute
  into is_ours, my_queue_id, seen_commit, is_old
  from store_commits order by n desc limit 1;
  if is_ours is not true then
    signal sqlstate '22023' set message_text = 'cannot acknowledge: the receipt comes from another store';
  end if;

  -- One statement, so that a message which the broker moves or settles meanwhile is seen in one place or the other.
  select coalesce(
           (select min(lane) from store_entries force index (store_entries_first_position)
            where first_position = my_queue_id + my_serial and queue_id = my_queue_id and spill_epoch = 0),
           -- The row of a pack has the position of its last entry, and stands for at most 128.
           (select lane from store_entries force index (primary)
            where spill_epoch = 0 and queue_id = my_queue_id and lane in (0, 1, 2, 3, 4, 5, 6, 7, 8, 9) and due_ms = 0
              and position between my_queue_id + my_serial and my_queue_id + my_serial + 127
              and position - coalesce(span, 1) < my_queue_id + my_serial and moved_by is null limit 1),
           (select 0 from store_records where space = 'settled-receipts' and record_key = receipt_key)),
         (select exists (select 1 from store_drained_receipts d where d.id = r.id)
          from store_receipts r where queue_key = my_queue_key and serial = my_serial)
  into my_lane, is_drained;

  if is_drained and my_lane is not null then
    signal sqlstate '40001' set message_text = 'cannot acknowledge: the message has just been restored. Run the transaction again in two minutes';
  elseif is_drained is not null then
    leave body;
  elseif my_lane is null then
    select max(record_key), max(content) into mark, forgotten from store_records
    where space = 'receipt-marks' and record_key between left(receipt_key, 9) and concat(left(receipt_key, 9), '~');
    if forgotten >= receipt_key then
      signal sqlstate '55000'
        set message_text = 'cannot acknowledge: the message left its queue too long ago to tell whether it was acknowledged in SQL';
    end if;
        if coalesce(mark < receipt_key, my_queue_id is null) then
      -- False is the answer only if the transaction has no old snapshot. It shows that by seeing the broker's next commit.
      set later_commit = seen_commit;
      while isolation_level = 'READ COMMITTED' and later_commit = seen_commit and looks < 100 do
        do sleep(0.02);
        select max(n), looks + 1 into later_commit, looks from store_commits;
      end while;
      if later_commit = seen_commit then
        signal sqlstate '40001'
          set message_text = 'cannot acknowledge: the message or its queue is not in the snapshot. Begin the transaction after it has arrived';
      end if;
    end if;

    leave body;
  end if;

  if is_old then
    select commit_n into horizon from store_receipt_horizon where id = 1 lock in share mode;
    if horizon > seen_commit then
      signal sqlstate '40001' set message_text = 'cannot acknowledge: the transaction is too old to tell who was first. Run it again';
    end if;
  end if;

  -- This waits for another transaction that has claimed the same message.
  set claimed = true;
  insert into store_receipts (queue_key, serial, lane, claimed_by, session_id)
  values (my_queue_key, my_serial, my_lane, regexp_replace(user(), '@[^@]*$', ''),
    (select connection_id() from store_send_latches where id = latch and not shut lock in share mode));
end //

create procedure receive(queue longtext character set utf8mb4, max_count integer)
no sql comment 'Refuses: only PostgreSQL has it.'
signal sqlstate '0A000'
  set message_text = 'receive is offered only on PostgreSQL. Consume with a client, and call acknowledge in your transaction' //

delimiter ;
