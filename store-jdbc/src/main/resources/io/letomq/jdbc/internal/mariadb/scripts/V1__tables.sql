-- The same tables as on PostgreSQL, whose first script explains them. Each statement can be run again.
--
-- Every table names its engine and its character set, whatever the database's are. A name that is a
-- key is binary, so that case, accents and trailing spaces count. Times are in UTC.

set names utf8mb4, sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION';

create table if not exists store_owner (
  id integer primary key,
  epoch bigint not null,
  owner_token bigint not null,
  node_name text not null,
  lease_ms bigint not null,
  released boolean not null
) engine = InnoDB row_format = dynamic character set utf8mb4 collate utf8mb4_bin;
insert ignore into store_owner values (1, 0, 0, '', 0, true);

-- A session is the name of a lock that the owner's connection holds.
create table if not exists store_commits (
  n bigint primary key,
  session varchar(64),
  committed_at datetime(6) not null default current_timestamp(6)
) engine = InnoDB row_format = dynamic character set utf8mb4 collate utf8mb4_bin;
insert ignore into store_commits values (0, null, utc_timestamp(6));

create table if not exists store_standbys (
  token bigint primary key,
  node_name text not null,
  address text not null,
  preferred boolean not null,
  lease_ms bigint not null,
  last_seen_at datetime(6) not null
) engine = InnoDB row_format = dynamic character set utf8mb4 collate utf8mb4_bin;

create or replace algorithm = temptable view store_lease as
select o.epoch, o.owner_token, o.node_name, o.lease_ms, o.released, c.n as last_commit, c.committed_at,
       timestampdiff(microsecond, c.committed_at, utc_timestamp(6)) div 1000 as quiet_ms,
       case when c.session is null then true else is_used_lock(c.session) is not null end as may_be_connected
from store_owner o, (select * from store_commits order by n desc limit 1) c;

create table if not exists store_mark (
  id integer primary key,
  mark bigint not null
) engine = InnoDB row_format = dynamic character set utf8mb4 collate utf8mb4_bin;

create table if not exists store_addresses (
  name varbinary(3000) primary key,
  anycast boolean not null,
  multicast boolean not null,
  origin varchar(16) not null
) engine = InnoDB row_format = dynamic character set utf8mb4 collate utf8mb4_bin;

create table if not exists store_queues (
  id bigint primary key,
  name varchar(1100) /*M! collate utf8mb4_nopad_bin */ /*!80000 collate utf8mb4_0900_bin */ not null,
  address varchar(1100) /*M! collate utf8mb4_nopad_bin */ /*!80000 collate utf8mb4_0900_bin */ not null,
  routing_type varchar(16) not null,
  filter longtext,
  origin varchar(16) not null,
  details longblob not null,
  queue_key bigint as (id & 4294967295) stored,
  key store_queues_name (name(255)),
  key store_queues_key (queue_key)
) engine = InnoDB row_format = dynamic character set utf8mb4 collate utf8mb4_bin;

create table if not exists store_dropped_queues (
  queue_id bigint primary key
) engine = InnoDB row_format = dynamic character set utf8mb4 collate utf8mb4_bin;

-- PostgreSQL's script V7 explains packs, span and pack_index, and V8 moved_by.
create table if not exists store_entries (
  spill_epoch bigint not null,
  queue_id bigint not null,
  lane integer not null,
  due_ms bigint not null,
  position bigint not null,
  delivery_count integer not null,
  inline_size integer not null,
  expires_ms bigint,
  shared_id bigint,
  large_id bigint,
  large_size bigint,
  span integer,
  pack_index integer,
  moved_by bigint,
  first_position bigint as (if(moved_by is not null or lane = 10, position - coalesce(moved_by, 0), null)) stored,
  enqueued_ms bigint,
  deliver_ms bigint,
  payload_offset bigint,
  payload_length bigint,
  priority integer,
  payload_kind varchar(16),
  protocol varchar(255),
  address text,
  message_id longtext,
  correlation_id longtext,
  properties longtext,
  rendered longblob,
  header longblob,
  content longblob,
  primary key (spill_epoch, queue_id, lane, due_ms, position),
  key store_entries_shared (shared_id),
  key store_entries_large (large_id),
  key store_entries_first_position (first_position, queue_id)
) engine = InnoDB row_format = dynamic character set utf8mb4 collate utf8mb4_bin;

create table if not exists store_shared_messages (
  id bigint primary key,
  enqueued_ms bigint,
  deliver_ms bigint,
  payload_offset bigint,
  payload_length bigint,
  priority integer,
  payload_kind varchar(16),
  protocol varchar(255),
  address text,
  message_id longtext,
  correlation_id longtext,
  properties longtext,
  rendered longblob,
  header longblob,
  content longblob
) engine = InnoDB row_format = dynamic character set utf8mb4 collate utf8mb4_bin;

create table if not exists store_chunks (
  large_id bigint not null,
  chunk_index integer not null,
  content longblob not null,
  primary key (large_id, chunk_index)
) engine = InnoDB row_format = dynamic character set utf8mb4 collate utf8mb4_bin;

create table if not exists store_records (
  space varbinary(1200) not null,
  record_key varbinary(1200) not null,
  content longblob not null,
  primary key (space, record_key)
) engine = InnoDB row_format = dynamic character set utf8mb4 collate utf8mb4_bin;

create table if not exists store_branches (
  xid varchar(300) primary key,
  prepared_ms bigint not null,
  sends integer not null,
  acks integer not null,
  content longblob not null
) engine = InnoDB row_format = dynamic character set utf8mb4 collate utf8mb4_bin;

-- What follows the first MiB of a branch's content, since no value may pass max_allowed_packet.
create table if not exists store_branch_pieces (
  xid varchar(300) not null,
  start integer not null,
  content longblob not null,
  primary key (xid, start),
  foreign key (xid) references store_branches (xid) on delete cascade
) engine = InnoDB row_format = dynamic character set utf8mb4 collate utf8mb4_bin;

create table if not exists store_branch_acks (
  xid varchar(300) not null,
  id bigint not null auto_increment unique,
  queue_id bigint not null,
  position bigint not null,
  primary key (xid, id),
  key store_branch_acks_entry (queue_id, position)
) engine = InnoDB row_format = dynamic character set utf8mb4 collate utf8mb4_bin;

create table if not exists store_branch_bodies (
  xid varchar(300) not null,
  id bigint not null auto_increment unique,
  large_id bigint not null,
  primary key (xid, id),
  key store_branch_bodies_large (large_id)
) engine = InnoDB row_format = dynamic character set utf8mb4 collate utf8mb4_bin;

create table if not exists store_outbox (
  id bigint not null auto_increment primary key,
  session_id bigint not null,
  sent_ms bigint not null,
  deliver_ms bigint not null,
  expires_ms bigint not null,
  priority integer not null,
  is_text boolean not null,
  size integer not null,
  address text not null,
  correlation_id text,
  duplicate_id text,
  properties mediumtext not null,
  content longblob not null
) engine = InnoDB row_format = dynamic character set utf8mb4 collate utf8mb4_bin;
-- Rows that are copied from another store keep their ids, and a row is deleted by its id. So each store has a series of its own.
set @first_outbox_id = concat('alter table store_outbox auto_increment = ', cast(unix_timestamp(now(6)) * 1000000000 as unsigned));
prepare first_outbox_id from @first_outbox_id;
execute first_outbox_id;
deallocate prepare first_outbox_id;

-- Applications may write while the gate has its row. An old snapshot would not see that row go, and
-- a lock on it would hold up the broker's commit. So they lock the latest latch instead, which no
-- commit touches. Once the gate is closed, a migration shuts each latch as it comes free. Opening
-- the gate adds a new one.
create table if not exists store_send_gate (
  id integer primary key
) engine = InnoDB row_format = dynamic character set utf8mb4 collate utf8mb4_bin;
insert ignore into store_send_gate values (1);

create table if not exists store_send_latches (
  id bigint not null auto_increment primary key,
  shut boolean not null default false
) engine = InnoDB row_format = dynamic character set utf8mb4 collate utf8mb4_bin;
insert ignore into store_send_latches values (1, false);

-- acknowledge inserts a receipt, whose key lets only one transaction in. PostgreSQL's script V8 explains
-- the key. A second caller locks the row that it finds, so the broker's commit leaves receipts alone, and
-- notes in a table of its own which of them it has drained. They are deleted two minutes later.
-- A provisional receipt is no claim yet. Script V4 explains it.
create table if not exists store_receipts (
  queue_key bigint not null,
  serial bigint not null,
  id bigint not null auto_increment,
  lane integer not null,
  claimed_by text not null,
  session_id bigint not null default 0,
  provisional boolean not null default false,
  primary key (queue_key, serial),
  key store_receipts_id (id)
) engine = InnoDB row_format = dynamic character set utf8mb4 collate utf8mb4_bin;

create table if not exists store_drained_receipts (
  id bigint primary key,
  commit_n bigint not null,
  drained_at datetime(6) not null default current_timestamp(6),
  key store_drained_receipts_time (drained_at)
) engine = InnoDB row_format = dynamic character set utf8mb4 collate utf8mb4_bin;

-- A snapshot from before this commit may show a message whose receipt has been deleted.
create table if not exists store_receipt_horizon (
  id integer primary key,
  commit_n bigint not null
) engine = InnoDB row_format = dynamic character set utf8mb4 collate utf8mb4_bin;
insert ignore into store_receipt_horizon values (1, 0);

-- For store_check_isolation.
create table if not exists store_read_probe (
  id integer primary key,
  kind integer not null,
  addend bigint not null,
  unindexed integer,
  key store_read_probe_kind (kind, addend)
) engine = InnoDB row_format = dynamic character set utf8mb4 collate utf8mb4_bin;
insert ignore into store_read_probe values (1, 1, 0, null), (2, 1, 1, null);

create table if not exists store_sql_queues (
  queue_id bigint primary key,
  paused boolean not null,
  first_reservation integer
) engine = InnoDB row_format = dynamic character set utf8mb4 collate utf8mb4_bin;

-- Only a row's lock ends with its transaction and can be skipped, and a lock on an entry would hold up the broker.
-- So each queue with consumers: sql has 16,384 of these rows, which its messages use in rotation. They are never
-- deleted, since a search for a missing row would lock a gap. A later queue takes them over.
create table if not exists store_reservations (
  id integer primary key
) engine = InnoDB row_format = dynamic character set utf8mb4 collate utf8mb4_bin;

-- PostgreSQL's script V9 explains tallies.
create table if not exists store_tallies (
  queue_id bigint not null,
  lane integer not null,
  last_key bigint not null,
  first_key bigint not null,
  entries bigint not null,
  oldest_ms bigint not null,
  primary key (queue_id, lane, last_key)
) engine = InnoDB row_format = dynamic character set utf8mb4 collate utf8mb4_bin;

-- The regex is for a name with a dot before it, so that every word has one.
create table if not exists store_role_limits (
  role varbinary(512) not null,
  action varchar(16) not null,
  patterns longtext not null,
  regex longtext not null,
  primary key (role, action)
) engine = InnoDB row_format = dynamic character set utf8mb4 collate utf8mb4_bin;

create or replace algorithm = merge view store_undrained_receipts as
select r.* from store_receipts r left join store_drained_receipts d on d.id = r.id where d.id is null;

create or replace algorithm = merge view store_claims as
select * from store_undrained_receipts where not provisional;

create or replace algorithm = merge view store_placed_claims as
select c.queue_key, c.serial, c.serial as last_serial, c.id, coalesce(e.lane, c.lane) as lane, coalesce(e.due_ms, 0) as due_ms,
       coalesce(e.moved_by, 0) as moved_by, c.claimed_by
from store_claims c
left join store_queues q on q.id = (select max(id) from store_queues where queue_key = c.queue_key)
left join store_entries e force index (store_entries_first_position)
  on e.first_position = q.id + c.serial and e.queue_id = q.id and e.spill_epoch = 0;

create or replace view store_large_refs as
select e.large_id
from store_entries e force index (store_entries_large)
where e.large_id is not null
  and (e.spill_epoch = 0 or e.spill_epoch = (select epoch from store_owner))
  and not exists (select 1 from store_dropped_queues d where d.queue_id = e.queue_id)
union all
select large_id from store_branch_bodies;

-- One look into the index for each lane. GROUP BY would read every entry whenever the statistics are stale.
create or replace algorithm = temptable view store_occupied_lanes as
select q.id as queue_id, l.lane
from store_queues q, json_table('[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]', '$[*]' columns (lane integer path '$')) l
where (
  select 1 from store_entries e force index (primary) where e.spill_epoch = 0 and e.queue_id = q.id and e.lane = l.lane limit 1
) is not null;

create or replace view store_spaces as
select distinct space from store_records;
