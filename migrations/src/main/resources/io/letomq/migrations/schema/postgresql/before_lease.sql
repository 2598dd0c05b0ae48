-- An upgrade needs the lease, and the lease an UPDATE of store_owner, which a publication forbids
-- before version 4.
do $$
begin
  if exists (
    select from pg_class c
    join pg_publication_tables p on p.tablename = c.relname and quote_ident(p.schemaname)::regnamespace = c.relnamespace
    where c.oid = '${schema}.store_owner'::regclass and c.relreplident = 'd')
  then
    alter table ${schema}.store_owner replica identity full;
  end if;
end $$;
