create table orders (dish varchar(100) not null);
