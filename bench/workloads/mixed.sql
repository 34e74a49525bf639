-- Inserts, indexes, joins, groups, sorts, text and updates.
pragma temp_store = memory;
create table customers(id integer primary key, name text, region integer);
create table orders(id integer primary key, customer integer, amount real, note text);
begin;
with recursive n(i) as (select 1 union all select i + 1 from n where i < 5000)
insert into customers select i, printf('customer %05d', i * 7919 % 5000), i % 37 from n;
with recursive n(i) as (select 1 union all select i + 1 from n where i < 200000)
insert into orders
select i, i * 48271 % 5000 + 1, i * 16807 % 100000 / 4.0, printf('note %x of %d', i * 40503, i) from n;
commit;
create index orders_by_customer on orders(customer, amount);
create index orders_by_note on orders(note);
select region, count(*), sum(amount) from orders join customers on customers.id = customer
group by region order by 3 desc, 1 limit 5;
select count(*), max(length(note)) from orders where note like '%a_c%';
select name, total from customers
join (select customer, sum(amount) as total from orders group by customer) on customer = id
order by total desc, name limit 5;
select sum(place) from (select rank() over (partition by customer order by amount) as place from orders);
update orders set amount = amount * 2, note = upper(note) where id % 3 = 0;
delete from orders where id % 7 = 0;
select count(distinct substr(note, 1, 9)), sum(amount) from orders;
