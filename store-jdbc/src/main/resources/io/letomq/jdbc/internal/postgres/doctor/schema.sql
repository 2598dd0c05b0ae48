with place (namespace, may_create) as (
  select namespace, coalesce(
    has_schema_privilege(namespace, 'usage') and has_schema_privilege(namespace, 'create'),
    has_database_privilege(current_database(), 'create'))
  from to_regnamespace('"${schema}"') namespace)
select 'NOTE', 'The store has not been made. The broker makes it when it starts.', null::text[]
from place where ${version} = 0 and may_create
union all
select 'ERROR', 'The store has not been made, and this role may not make it. Run ''leto db migrate --user OWNER'', or let the role own the store.',
  array[format(case when namespace is null then 'create schema %I authorization %I' else 'grant usage, create on schema %I to %I' end,
    '${schema}', current_user)]
from place where ${version} = 0 and not may_create
union all
select case when pg_has_role(relowner, 'usage') then 'NOTE' else 'ERROR' end,
  'The store is at version ${version}, and this release uses ${latest}. ' || case when pg_has_role(relowner, 'usage')
    then 'The broker upgrades it when it takes the lease.'
    else format('Stop the older brokers, and run ''leto db migrate --user %s'' or apply ''leto db sql --from ${version}''.', pg_get_userbyid(relowner)) end,
  null
from (${relations}) ours where relname = 'store_owner' and ${version} between 1 and ${latest} - 1
union all
select 'ERROR', 'The store is at version ${version}, but this release knows only up to ${latest}. Use the release that upgraded it.', null
where ${version} > ${latest};
