create table if not exists bookings (
  id bigint generated always as identity primary key,
  payment jsonb not null
);
