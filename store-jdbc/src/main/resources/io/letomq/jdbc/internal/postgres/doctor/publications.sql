select 'ERROR', format('A publication forbids updates and deletes in %s, which lack a replica identity.', string_agg(name, ', ' order by name)),
  array_agg(format('alter table %s replica identity full', name) order by name)
from (${relations}) ours
where exists (select from pg_publication_tables where schemaname = '${schema}' and tablename = relname)
  and relreplident <> 'f' and not exists (
    select from pg_index where indrelid = ours.oid and (relreplident = 'i' and indisreplident or relreplident = 'd' and indisprimary))
having count(*) > 0;

-- FOR ALL TABLES cannot be altered. A slot's reader never sees the publication missing if one transaction replaces it.
with published as (
  select pubname, string_agg(name, ', ' order by name) as tables
  from pg_publication_tables join (${relations}) ours on schemaname = '${schema}' and tablename = relname
  group by pubname
), others as (
  select string_agg(quote_ident(nspname), ', ' order by nspname) as schemas
  from pg_namespace where nspname not in ('${schema}', 'information_schema') and nspname !~ '^pg_'
), neighbours as (
  select string_agg(format('%I.%I', '${schema}', relname), ', ' order by relname) as tables
  from pg_class
  where relnamespace = to_regnamespace('"${schema}"') and relkind in ('r', 'p') and relpersistence = 'p' and not relispartition
    and oid not in (select oid from (${relations}) ours))
select 'NOTE', format('The publication %I passes every message to its subscribers. Unless they should have a copy of the store, leave it out.', pubname),
  case
    when puballtables then array['begin', format('drop publication %I', pubname),
      format('create publication %I%s with (publish = %L, publish_via_partition_root = %s)', pubname,
        ' for ' || nullif(concat_ws(', ', 'tables in schema ' || others.schemas, 'table ' || neighbours.tables), ''),
        concat_ws(', ', case when pubinsert then 'insert' end, case when pubupdate then 'update' end,
          case when pubdelete then 'delete' end, case when pubtruncate then 'truncate' end), pubviaroot::text),
      'commit']
    when exists (select from pg_publication_namespace where pnpubid = p.oid and pnnspid = to_regnamespace('"${schema}"')) then array_remove(array[
      'begin', format('alter publication %I drop tables in schema %I', pubname, '${schema}'),
      format('alter publication %I add table ', pubname) || neighbours.tables, 'commit'], null)
    else array[format('alter publication %I drop table %s', pubname, published.tables)]
  end
from published join pg_publication p using (pubname), others, neighbours;
