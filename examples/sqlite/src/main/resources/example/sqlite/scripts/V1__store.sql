-- The tables and views that the store itself uses, and then those for people.

create table store_owner (
  epoch bigint not null,
  owner_token bigint not null,
  node_name text not null,
  lease_ms bigint not null,
  released boolean not null
);
insert into store_owner values (0, 0, '', 0, true);

create table store_commits (
  n bigint primary key,
  session text,
  committed_at text not null default (datetime('now', 'subsec'))
);
insert into store_commits (n) values (0);

create table store_standbys (
  token bigint primary key,
  node_name text not null,
  address text not null,
  preferred boolean not null,
  lease_ms bigint not null,
  last_seen_at text not null
);

create view store_lease as
select o.epoch, o.owner_token, o.node_name, o.lease_ms, o.released, c.n as last_commit, c.committed_at,
       cast((unixepoch('subsec') - unixepoch(c.committed_at, 'subsec')) * 1000 as integer) as quiet_ms, true as may_be_connected
from store_owner o
join store_commits c on c.n = (select max(n) from store_commits);

create table store_mark (
  id integer primary key,
  mark bigint not null
);

create table store_addresses (
  name text primary key,
  anycast boolean not null,
  multicast boolean not null,
  origin text not null
);

create table store_queues (
  id bigint primary key,
  name text not null,
  address text not null,
  routing_type text not null,
  "filter" text,
  origin text not null,
  details blob not null
);
create index store_queues_name on store_queues (name);

create table store_dropped_queues (
  queue_id bigint primary key
);

create table store_entries (
  spill_epoch bigint not null,
  queue_id bigint not null,
  due_ms bigint not null,
  position bigint not null,
  lane integer not null,
  delivery_count integer not null,
  inline_size integer not null,
  expires_ms bigint,
  shared_id bigint,
  large_id bigint,
  large_size bigint,
  enqueued_ms bigint,
  deliver_ms bigint,
  payload_offset bigint,
  payload_length bigint,
  priority integer,
  payload_kind text,
  protocol text,
  address text,
  message_id text,
  correlation_id text,
  properties text,
  rendered blob,
  header blob,
  content blob,
  primary key (spill_epoch, queue_id, lane, due_ms, position)
);
create index store_entries_shared on store_entries (shared_id);
create index store_entries_large on store_entries (large_id);

create table store_shared_messages (
  id bigint primary key,
  enqueued_ms bigint,
  deliver_ms bigint,
  payload_offset bigint,
  payload_length bigint,
  priority integer,
  payload_kind text,
  protocol text,
  address text,
  message_id text,
  correlation_id text,
  properties text,
  rendered blob,
  header blob,
  content blob
);

create table store_chunks (
  large_id bigint not null,
  chunk_index integer not null,
  content blob not null,
  primary key (large_id, chunk_index)
);

create table store_records (
  space text not null,
  record_key blob not null,
  content blob not null,
  primary key (space, record_key)
);

create table store_branches (
  xid text primary key,
  prepared_ms bigint not null,
  sends integer not null,
  acks integer not null,
  content blob not null
);

create table store_branch_acks (
  xid text not null,
  queue_id bigint not null,
  position bigint not null
);
create index store_branch_acks_xid on store_branch_acks (xid);
create index store_branch_acks_entry on store_branch_acks (queue_id, position);

create table store_branch_bodies (
  xid text not null,
  large_id bigint not null
);
create index store_branch_bodies_xid on store_branch_bodies (xid);

-- These two stay empty, since this dialect offers no send.
create table store_send_gate (
  id integer primary key
);

create table store_outbox (
  id bigint primary key,
  sent_ms bigint not null,
  deliver_ms bigint not null,
  expires_ms bigint not null,
  priority integer not null,
  is_text boolean not null,
  address text not null,
  correlation_id text,
  duplicate_id text,
  properties text not null,
  content blob not null
);

create view store_large_refs as
select e.large_id
from store_entries e indexed by store_entries_large
where e.large_id > -9223372036854775808
  and (e.spill_epoch = 0 or e.spill_epoch = (select epoch from store_owner))
  and not exists (select 1 from store_dropped_queues d where d.queue_id = e.queue_id)
union all
select large_id from store_branch_bodies;

create view store_occupied_lanes as
select distinct queue_id, lane from store_entries where spill_epoch = 0;

create view store_spaces as
select distinct space from store_records;

create view store_waiting as
select e.queue_id, e.position, e.delivery_count, e.expires_ms, e.inline_size + coalesce(e.large_size, 0) as size,
       coalesce(e.address, s.address) as address, coalesce(e.message_id, s.message_id) as message_id,
       coalesce(e.correlation_id, s.correlation_id) as correlation_id, coalesce(e.protocol, s.protocol) as protocol,
       coalesce(e.priority, s.priority) as priority, coalesce(e.enqueued_ms, s.enqueued_ms) as enqueued_ms,
       coalesce(e.deliver_ms, s.deliver_ms) as deliver_ms, coalesce(e.properties, s.properties, '{}') as properties,
       coalesce(e.payload_kind, s.payload_kind) as payload_kind,
       case when coalesce(e.payload_kind, s.payload_kind) <> 'NONE' and coalesce(e.large_size, 0) <= 4 * 1024 * 1024
         then coalesce(e.rendered, s.rendered, substr(
           unhex(hex(coalesce(e.content, s.content)) || coalesce((
             select group_concat(hex(c.content), '' order by c.chunk_index) from store_chunks c where c.large_id = e.large_id), '')),
           coalesce(e.payload_offset, s.payload_offset) + 1, coalesce(e.payload_length, s.payload_length)))
       end as body,
       coalesce(e.shared_id, store_message_id(e.header)) as id
from store_entries e
left join store_shared_messages s on s.id = e.shared_id
where e.spill_epoch = 0;

create view messages as
select q.name as queue, w.position, w.address, w.message_id, w.correlation_id, w.protocol, w.priority,
       datetime(min(max(w.enqueued_ms, 0), 253402300799999) / 1000.0, 'unixepoch', 'subsec') as enqueued_at,
       datetime(min(max(w.expires_ms, 0), 253402300799999) / 1000.0, 'unixepoch', 'subsec') as expires_at,
       datetime(min(max(w.deliver_ms, 0), 253402300799999) / 1000.0, 'unixepoch', 'subsec') as deliver_at,
       w.delivery_count, w.size, w.properties, w.body, store_text(w.payload_kind, w.body) as body_text,
       (select min(xid) from store_branch_acks a where a.queue_id = q.id and a.position = w.position) as prepared_xid, w.id
from store_queues q
join store_waiting w on w.queue_id = q.id
where q.origin <> 'HISTORY';

create view queues as
select q.name, q.address, lower(q.routing_type) as routing_type, q."filter",
       (select count(*) from store_entries e where e.spill_epoch = 0 and e.queue_id = q.id) as depth,
       (select datetime(min(enqueued_ms) / 1000.0, 'unixepoch', 'subsec') from store_waiting w where w.queue_id = q.id) as oldest_enqueued_at
from store_queues q
where q.origin <> 'HISTORY';

create view addresses as
select a.name, a.anycast, a.multicast, q.name as queue, lower(q.routing_type) as routing_type, q."filter"
from store_addresses a
left join store_queues q on q.address = a.name and q.origin <> 'HISTORY';

create view nodes as
select node_name as name, 'live' as role, epoch, committed_at as last_seen_at
from store_lease
where not released and quiet_ms < lease_ms
union all
select s.node_name, 'standby', o.epoch, s.last_seen_at
from store_standbys s, store_owner o
where (unixepoch('subsec') - unixepoch(s.last_seen_at, 'subsec')) * 1000 < s.lease_ms;

create view prepared_transactions as
select xid, datetime(prepared_ms / 1000.0, 'unixepoch', 'subsec') as prepared_at, sends, acks
from store_branches;
