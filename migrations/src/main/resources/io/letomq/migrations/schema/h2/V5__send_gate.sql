-- Nobody asks here: only PostgreSQL has the function send.
create table if not exists store_send_gate (
  id integer primary key
);

create or replace view store_open_senders as
select cast(null as varchar) as sender where false;
