-- The procedures that consume. Each statement can be run again.
--
-- Every read is a SELECT with INTO, because a subquery in SET or IF would lock what it reads. No server tells a
-- procedure which isolation level SET TRANSACTION has chosen, so they go by what their reads do.
--
-- A cancelled procedure runs no handler, and its caller may still commit. So a call that returns rows inserts
-- provisional receipts, which only keep rivals out, and confirms them in one statement after the rows. One that is
-- committed unconfirmed counts for nothing: the next claim replaces it, or the broker deletes it.

set names utf8mb4 collate utf8mb4_bin, sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION';

drop procedure if exists store_check_isolation;
drop procedure if exists store_check_horizon;
drop procedure if exists store_await_commit;
drop procedure if exists store_find_entry;
drop procedure if exists store_claim;
drop procedure if exists store_confirm_claims;
drop procedure if exists store_acknowledge;
drop procedure if exists acknowledge;
drop procedure if exists acknowledge_all;
drop procedure if exists store_claim_lane;
drop procedure if exists store_receive;
drop procedure if exists receive;

delimiter //

-- Raises if plain reads take locks, which the broker's commits would wait for. They do under SERIALIZABLE, and in a
-- trigger or a function whose statements may be logged as text. InnoDB reads ahead only if it takes no locks, and
-- the row after the one that is asked for makes the condition overflow.
create procedure store_check_isolation()
reads sql data sql security invoker
begin
  declare ignored integer;
  declare exit handler for 1690 begin end;
  /*M! set statement optimizer_switch = 'index_condition_pushdown=on' for */
  select /*+ set_var(optimizer_switch = 'index_condition_pushdown=on') */ unindexed into ignored
  from store_read_probe force index (store_read_probe_kind) where kind = 1 and addend + 9223372036854775807 > 0 limit 1;
  signal sqlstate '0A000'
    set message_text = 'cannot consume under SERIALIZABLE, nor in a trigger or function unless binlog_format is ROW. Use REPEATABLE READ';
end //

-- Raises if the caller's snapshot may show a message whose receipt has since been deleted.
create procedure store_check_horizon()
reads sql data sql security invoker
begin
  declare seen_commit, horizon bigint;
  declare is_old boolean;
  select n, committed_at < utc_timestamp(6) - interval 1 minute into seen_commit, is_old from store_commits order by n desc limit 1;
  if is_old then
    select commit_n into horizon from store_receipt_horizon where id = 1 lock in share mode;
    if horizon > seen_commit then
      signal sqlstate '40001' set message_text = 'cannot consume: the transaction is too old to tell who was first. Run it again';
    end if;
  end if;
end //

-- Under READ UNCOMMITTED the caller may have seen part of a commit of the broker's. This waits until that is whole, and
-- raises if it was rolled back. The broker passes over the row that stays locked.
create procedure store_await_commit()
reads sql data sql security invoker
begin
  declare seen_commit bigint;
  declare exit handler for not found signal sqlstate '40001'
    set message_text = 'cannot consume: the transaction has read what the broker then rolled back. Run it again';
  select max(n) into seen_commit from store_commits;
  select n into seen_commit from store_commits force index (primary) where n >= seen_commit order by n limit 1 lock in share mode;
end //

-- Gives null if a receipt names nothing, and for is_drained if it has no claim. It is one statement, so that a message
-- which the broker moves or settles meanwhile is seen in one place or the other.
create procedure store_find_entry(
  my_queue_id bigint, my_queue_key bigint, my_serial bigint, receipt_key varbinary(32), out my_lane integer, out is_drained boolean)
reads sql data sql security invoker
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
        from store_receipts r where queue_key = my_queue_key and serial = my_serial and not provisional)
into my_lane, is_drained //

-- Waits for another transaction that has claimed the same message. Gives the key of the claim as a JSON array, or null
-- if another was first.
create procedure store_claim(
  my_queue_key bigint, my_serial bigint, my_lane integer, latch bigint, is_provisional boolean, out claim varchar(48) character set ascii)
modifies sql data sql security invoker
claiming: loop
  begin
    declare is_taken boolean;
    begin
      declare exit handler for 1062 begin end;
      -- The insert found its latch shut.
      declare exit handler for 1048 signal sqlstate '40001'
        set message_text = 'cannot consume: the store was closed after this transaction began. Run it again';
      -- As in store_send.
      /*M! set statement unique_checks = 1 for */
      insert into store_receipts (queue_key, serial, lane, provisional, claimed_by, session_id)
      values (my_queue_key, my_serial, my_lane, is_provisional, regexp_replace(user(), '@[^@]*$', ''),
        (select connection_id() from store_send_latches where id = latch and not shut lock in share mode));
      set claim = concat('[', my_queue_key, ',', my_serial, ']');
      leave claiming;
    end;
    -- The insert has this lock already. Losers would wait for each other's if they went straight to the delete.
    select count(*) into is_taken from store_receipts force index (primary)
    where queue_key = my_queue_key and serial = my_serial and not provisional lock in share mode;
    if is_taken then
      leave claiming;
    end if;
    -- The claim needs a new id, for the broker to notice it.
    delete from store_receipts where queue_key = my_queue_key and serial = my_serial and provisional;
  end;
end loop //

-- Takes keys from store_claim, each after a comma. It looks each one up, so that it locks no other row and no gap.
create procedure store_confirm_claims(claims longtext character set utf8mb4)
modifies sql data sql security invoker
begin
  /*M! set statement sql_safe_updates = 0 for */
  update /*+ set_var(sql_safe_updates = 0) */
    json_table(concat('[', substring(claims, 2), ']'), '$[*]' columns (queue_key bigint path '$[0]', serial bigint path '$[1]')) c
    straight_join store_receipts r force index (primary) on r.queue_key = c.queue_key and r.serial = c.serial
  set r.provisional = false;
end //

create procedure store_acknowledge(receipt longtext character set utf8mb4, is_provisional boolean, out claim varchar(48) character set ascii)
modifies sql data sql security invoker
begin
  declare my_queue_key, my_serial, my_queue_id, reservation, latch, seen_commit, later_commit bigint;
  declare my_queue longtext character set utf8mb4;
  declare receipt_key, mark, forgotten varbinary(32);
  declare my_lane integer;
  declare looks integer default 0;
  declare is_ours, is_drained boolean;
  declare note varbinary(300);

  if (receipt regexp '(?-i)^[0-9a-f]{8}-[0-9a-f]{8}-[34][0-9a-f]{15}$' and length(receipt) = 34) is not true then
    signal sqlstate '22023'
      set message_text = 'cannot acknowledge: that is not a receipt. Pass the property _LETO_RECEIPT, or the column messages.receipt';
  end if;
  call store_check_isolation();
  set receipt_key = substring(receipt, 10), my_queue_key = conv(substring(receipt, 10, 8), 16, 10),
      my_serial = cast(conv(substring(receipt, 19), 16, 10) as signed) - 4611686018427387904;

  select (select left(content, 8) = cast(left(receipt, 8) as binary) from store_records where space = 'store' and record_key = 'node-id'),
         q.id, s.first_reservation + (my_serial & 16383),
         -- A settled receipt outlives its queue, and has the name after a time of eight bytes.
         coalesce(q.name, (
           select convert(substring(content, 9) using utf8mb4) from store_records where space = 'settled-receipts' and record_key = receipt_key))
  into is_ours, my_queue_id, reservation, my_queue
  from (select max(id) as id from store_queues where queue_key = my_queue_key and origin <> 'HISTORY') latest
  left join store_queues q on q.id = latest.id left join store_sql_queues s on s.queue_id = q.id;
  call store_check_gate('acknowledge', if(is_ours, my_queue, null), latch);
  if is_ours is not true then
    signal sqlstate '22023' set message_text = 'cannot acknowledge: the receipt comes from another store';
  end if;

  call store_find_entry(my_queue_id, my_queue_key, my_serial, receipt_key, my_lane, is_drained);
  -- A drained claim was committed, and the rest of the answer may have been a dirty read.
  if (my_lane is null) <> (is_drained is true) then
    call store_await_commit();
    call store_find_entry(my_queue_id, my_queue_key, my_serial, receipt_key, my_lane, is_drained);
  end if;

  if my_lane is not null then
    if is_drained then
      signal sqlstate '40001' set message_text = 'cannot acknowledge: the message has just been restored. Run the transaction again in two minutes';
    end if;
    call store_check_horizon();
    -- Keeps receive from waiting for this transaction.
    if reservation is not null then
      select count(*) into looks from store_reservations where id = reservation for update skip locked;
    end if;
    call store_claim(my_queue_key, my_serial, my_lane, latch, is_provisional, claim);
  elseif is_drained is null then
    select max(record_key), max(content), (select max(n) from store_commits) into mark, forgotten, seen_commit from store_records
    where space = 'receipt-marks' and record_key between left(receipt_key, 9) and concat(left(receipt_key, 9), '~');
    if forgotten >= receipt_key then
      signal sqlstate '55000'
        set message_text = 'cannot acknowledge: the message left its queue too long ago to tell whether it was acknowledged in SQL';
    end if;
    if coalesce(mark < receipt_key, my_queue_id is null) then
      -- False is the answer only if the transaction has no old snapshot. It shows that by seeing the broker's next commit.
      set later_commit = seen_commit;
      -- For a missing queue it is enough that the session had one of its receipts under an earlier snapshot.
      if mark is null then
        set note = concat('/', database(), '.', left(receipt, 17), '=');
        if locate(note, cast(@leto_missing_queues as binary)) then
          set later_commit = substring_index(substring_index(cast(@leto_missing_queues as binary), note, -1), '/', 1);
        else
          set @leto_missing_queues = right(concat_ws('', cast(@leto_missing_queues as binary), note, seen_commit), 65536);
        end if;
      end if;
      while /*M! @@tx_isolation */ /*!80000 @@transaction_isolation */ like 'READ-%' and later_commit = seen_commit and looks < 100 do
        do sleep(0.02);
        select max(n), looks + 1 into later_commit, looks from store_commits;
      end while;
      if later_commit = seen_commit then
        signal sqlstate '40001'
          set message_text = 'cannot acknowledge: the message or its queue is not in the snapshot. Begin the transaction after it has arrived';
      end if;
    end if;
  end if;
end //

create procedure acknowledge(receipt longtext character set utf8mb4, out claimed boolean)
modifies sql data comment 'Takes a message out of its queue if the calling transaction commits. True for only one committed transaction.'
begin
  declare claim varchar(48) character set ascii;
  call store_acknowledge(receipt, false, claim);
  set claimed = claim is not null;
end //

-- It takes the receipts in order, so that two batches do not deadlock.
create procedure acknowledge_all(receipts longtext character set utf8mb4)
modifies sql data comment 'As acknowledge, for a JSON array of receipts. Returns those that it claimed.'
begin
  declare is_own_transaction boolean;
  declare claim varchar(48) character set ascii;
  declare my_receipt varchar(64) character set utf8mb4;
  declare won, claims longtext character set utf8mb4 default '';
  declare each_receipt cursor for
    select distinct receipt
    from json_table(receipts, '$[*]' columns (receipt varchar(64) character set utf8mb4 collate utf8mb4_bin path '$')) given order by receipt;
  call store_check_batch(receipts);
  call store_begin(is_own_transaction);
  begin
    declare exit handler for sqlexception begin
      call store_end(is_own_transaction, false);
      resignal;
    end;
    open each_receipt;
    begin
      declare exit handler for not found close each_receipt;
      loop
        fetch each_receipt into my_receipt;
        call store_acknowledge(my_receipt, true, claim);
        if claim is not null then
          set won = concat(won, ',"', my_receipt, '"'), claims = concat(claims, ',', claim);
        end if;
      end loop;
    end;
    select receipt from json_table(concat('[', substring(won, 2), ']'), '$[*]' columns (receipt varchar(64) path '$')) taken;
    call store_confirm_claims(claims);
  end;
  call store_end(is_own_transaction, true);
end //

-- Claims the first free messages of a lane, looking at ever more positions at a time. It adds their positions and
-- claims to lists, and the rows that hold them to a condition.
create procedure store_claim_lane(
  my_queue_id bigint, my_lane integer, first_reservation integer, latch bigint, inout wanted integer, inout missed integer,
  inout positions longtext character set ascii, inout claims longtext character set ascii, inout ranges longtext character set ascii)
modifies sql data sql security invoker
begin
  declare my_queue_key bigint default my_queue_id & 4294967295;
  declare now_ms bigint default timestampdiff(microsecond, '1970-01-01', utc_timestamp(3)) div 1000;
  declare look integer default least(wanted + 15, 8192);
  declare passed bigint default -1;
  declare look_from, look_to, my_position, my_serial, my_row, first_row, last_row bigint;
  declare candidates longtext character set utf8mb4;
  declare claim varchar(48) character set ascii;
  -- The candidates come as text, so that this locks nothing but reservations.
  declare reserved cursor for
    select c.position, c.serial, c.row_position
    from json_table(candidates, '$[*]' columns (position bigint path '$[0]', serial bigint path '$[1]', row_position bigint path '$[2]')) c
    straight_join store_reservations r force index (primary) on r.id = first_reservation + cast(c.serial & 16383 as signed)
    limit wanted for update /*!80000 of r */ skip locked;

  looking: while wanted > 0 do
    select (select greatest(passed + 1, position - coalesce(span, 1) + 1) from store_entries force index (primary)
            where spill_epoch = 0 and queue_id = my_queue_id and lane = my_lane and due_ms = 0 and position > passed
            order by position limit 1) into look_from;
    if look_from is null then
      leave looking;
    end if;
    set look_to = look_from + look - 1, look = least(look * 4, 8192);

    /*M! set statement group_concat_max_len = 1048576 for */
    select json_arrayagg(json_array(m.position, m.serial, m.row_position)) into candidates
    from (
      select e.position as row_position, e.position - coalesce(e.span, 1) + cast(p.n as signed) as position,
             e.position - coalesce(e.span, 1) + cast(p.n as signed) - coalesce(e.moved_by, 0) - my_queue_id as serial
      from store_entries e force index (primary)
      straight_join json_table(concat('[', repeat('0,', coalesce(e.span, 1) - 1), '0]'), '$[*]' columns (n for ordinality)) p
      where e.spill_epoch = 0 and e.queue_id = my_queue_id and e.lane = my_lane and e.due_ms = 0
        and e.position between look_from and look_to + 127 and e.position - coalesce(e.span, 1) < look_to
        and (e.expires_ms is null or e.expires_ms > now_ms)
        -- A message whose body the view leaves out must not be consumed without it.
        and (e.large_id is null or e.large_size <= 4 * 1024 * 1024
          and coalesce(e.payload_kind, (select s.payload_kind from store_shared_messages s where s.id = e.shared_id)) <> 'NONE')) m
    where m.position between look_from and look_to
      and (select 1 from store_receipts r where r.queue_key = my_queue_key and r.serial = m.serial and not r.provisional) is null
      and (select 1 from store_branch_acks a where a.queue_id = my_queue_id and a.position = m.position limit 1) is null;

    set my_position = null;
    open reserved;
    begin
      declare exit handler for not found close reserved;
      loop
        fetch reserved into my_position, my_serial, my_row;
        call store_claim(my_queue_key, my_serial, my_lane, latch, true, claim);
        if claim is not null then
          set wanted = wanted - 1, positions = concat(positions, ',', my_position), claims = concat(claims, ',', claim),
              first_row = coalesce(first_row, my_position), last_row = my_row;
        elseif missed < 4096 then
          -- Each look gets no more than are wanted, so passing what the snapshot shows as free takes many.
          set missed = missed + 1, look = least(wanted + 15, 8192);
        else
          -- Each one keeps its reservation, and with all of those the transaction would stop the queue.
          signal sqlstate '40001' set message_text = 'cannot receive: others have taken too many messages since the transaction began. Run it again';
        end if;
      end loop;
    end;
    set passed = coalesce(my_position, look_to);
  end while;
  -- The broker may split a pack meanwhile, but never gives a piece a later key.
  if first_row is not null then
    set ranges = concat(ranges, ' or lane = ', my_lane, ' and row_position between ', first_row, ' and ', last_row);
  end if;
end //

create procedure store_receive(my_queue longtext character set utf8mb4 collate utf8mb4_bin, max_count integer)
modifies sql data sql security invoker
begin
  declare my_queue_id, latch bigint;
  declare my_lane, lowest_lane, my_first_reservation integer;
  declare wanted integer default max_count;
  declare missed integer default 0;
  declare is_paused boolean;
  declare positions longtext character set ascii default '-1';
  declare claims longtext character set ascii default '';
  declare ranges longtext character set ascii default 'false';
  declare problem varchar(128) character set utf8mb4;

  call store_check_isolation();
  call store_check_gate('receive', my_queue, latch);
  if (max_count between 1 and 10000) is not true then
    signal sqlstate '22023' set message_text = 'cannot receive: max_count must be 1 to 10000';
  end if;
  select max(q.id), max(s.paused), max(s.first_reservation) into my_queue_id, is_paused, my_first_reservation
  from store_queues q left join store_sql_queues s on s.queue_id = q.id
  where q.name = my_queue /*M! collate utf8mb4_nopad_bin */ /*!80000 collate utf8mb4_0900_bin */ and q.origin <> 'HISTORY';
  if my_queue_id is null then
    set problem = concat('cannot receive: there is no durable queue ', quote(left(my_queue, 20)), '. Declare it with consumers: sql');
    signal sqlstate '42704' set message_text = problem;
  elseif is_paused is null then
    signal sqlstate '42809' set message_text = 'cannot receive: the queue is for the consumers of the broker. Declare it with consumers: sql';
  end if;

  call store_check_horizon();
  select (select max(lane) from store_entries where spill_epoch = 0 and queue_id = my_queue_id and lane < 10),
         (select min(lane) from store_entries where spill_epoch = 0 and queue_id = my_queue_id)
  into my_lane, lowest_lane;
  while not is_paused and wanted > 0 and my_lane >= lowest_lane do
    call store_claim_lane(my_queue_id, my_lane, my_first_reservation, latch, wanted, missed, positions, claims, ranges);
    set my_lane = my_lane - 1;
  end while;
  if wanted < max_count then
    call store_await_commit();
  end if;

  -- As text, since a server reads a range by its index only if the bounds are constants.
  set @leto_query = concat(
    'select ? as queue, position, address, message_id, correlation_id, protocol, priority, enqueued_at, expires_at, deliver_at, ',
    'delivery_count, size, properties, body, body_text, prepared_xid, id, receipt from store_shown where queue_id = ', my_queue_id,
    ' and due_ms = 0 and (', ranges, ') and position in (', positions, ') order by lane desc, position'), @leto_queue = my_queue;
  prepare leto_receive from @leto_query;
  execute leto_receive using @leto_queue;
  set wanted = wanted + found_rows();
  deallocate prepare leto_receive;
  if wanted <> max_count then
    signal sqlstate '40001' set message_text = 'cannot receive: the broker changed a message during the call. Run the transaction again';
  end if;
  call store_confirm_claims(claims);
end //

-- A call that fails leaves no claim, and in auto-commit mode none commits before its message has been returned.
create procedure receive(queue longtext character set utf8mb4, max_count integer)
modifies sql data comment 'Returns the first messages of a queue with consumers: sql, and takes them out of it if the calling transaction commits.'
begin
  declare is_own_transaction boolean;
  call store_begin(is_own_transaction);
  begin
    declare exit handler for sqlexception begin
      call store_end(is_own_transaction, false);
      resignal;
    end;
    call store_receive(queue, max_count);
  end;
  call store_end(is_own_transaction, true);
end //

delimiter ;
