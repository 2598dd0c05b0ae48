-- A table in a publication refuses UPDATE and DELETE unless it has a replica identity. These have no
-- primary key to serve as one, and their rows are small.
alter table ${schema}.store_branch_acks replica identity full;
alter table ${schema}.store_branch_bodies replica identity full;
-- Last, since the lease waits for this lock.
alter table ${schema}.store_owner replica identity full;
