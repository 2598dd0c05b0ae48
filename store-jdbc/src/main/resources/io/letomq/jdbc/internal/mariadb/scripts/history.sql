create table if not exists leto_schema_history (
  installed_rank integer primary key,
  version varchar(50),
  description varchar(200) not null,
  type varchar(20) not null,
  script varchar(1000) not null,
  checksum integer,
  installed_by varchar(100) not null,
  installed_on timestamp not null default current_timestamp,
  execution_time integer not null,
  success boolean not null
) engine = InnoDB;
