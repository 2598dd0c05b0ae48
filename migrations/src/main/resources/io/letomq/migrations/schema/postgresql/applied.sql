do $$
declare
  history regclass := coalesce(to_regclass('${schema}.leto_schema_history'), to_regclass('${schema}.flyway_schema_history'));
  previous integer;
begin
  execute format('select coalesce(max(version::integer), 0) from %s where success', history) into previous;
  if previous <> ${previous} then
    raise exception 'the schema is at version %, so script ${version} does not apply', previous
      using hint = format('Use leto db sql --from %s.', previous);
  end if;
  execute format($insert$
    insert into %1$s (installed_rank, version, description, type, script, checksum, installed_by, execution_time, success)
    select coalesce(max(installed_rank), 0) + 1, '${version}', '${description}', 'SQL', '${script}', ${checksum}, current_user, 0, true from %1$s
    $insert$, history);
end $$;
