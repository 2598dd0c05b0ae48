do $$
begin
  -- IF NOT EXISTS would need the right to create schemas even where this one exists.
  if to_regnamespace('${schema}') is null then
    create schema ${schema};
  end if;

  -- In a schema that others use, Flyway's usual table is theirs, also if they have yet to make it.
  execute format('create table if not exists ${schema}.%I (
      installed_rank integer primary key,
      version varchar(50),
      description varchar(200) not null,
      type varchar(20) not null,
      script varchar(1000) not null,
      checksum integer,
      installed_by varchar(100) not null,
      installed_on timestamp not null default now(),
      execution_time integer not null,
      success boolean not null)',
    case when '${schema}' = '"public"' or exists (select from pg_class where relnamespace = to_regnamespace('${schema}'))
      then 'leto_schema_history' else 'flyway_schema_history' end);
end $$;
