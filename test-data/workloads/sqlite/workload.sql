-- A small shop, queried in as many ways as SQLite knows. A statement ends at the end of a line.
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA foreign_keys = ON;
PRAGMA cache_size = 20;
PRAGMA synchronous = OFF;

CREATE TABLE customer(id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE COLLATE NOCASE,
  city TEXT DEFAULT 'nowhere', referrer INTEGER REFERENCES customer ON DELETE SET NULL DEFERRABLE INITIALLY DEFERRED);
CREATE TABLE item(code TEXT, size INT, price REAL CHECK (price > 0), tags TEXT,
  taxed REAL AS (price * 1.2) STORED, label TEXT AS (code || '/' || size), PRIMARY KEY (code, size DESC)) WITHOUT ROWID;
CREATE TABLE sale(id INTEGER PRIMARY KEY, customer INT REFERENCES customer ON DELETE CASCADE ON UPDATE CASCADE,
  code TEXT, size INT, quantity INT, day TEXT, FOREIGN KEY (code, size) REFERENCES item);
CREATE TABLE attachment(id INTEGER PRIMARY KEY, data BLOB) STRICT;
CREATE TABLE audit(event, detail);
CREATE VIEW number(n) AS WITH RECURSIVE up(n) AS (VALUES (1) UNION ALL SELECT n + 1 FROM up WHERE n < 3000) SELECT n FROM up;
CREATE VIEW revenue AS SELECT customer, sum(quantity * price) AS total FROM sale JOIN item USING (code, size) GROUP BY customer;
CREATE TRIGGER sale_guard BEFORE INSERT ON sale WHEN new.quantity < 0 BEGIN SELECT RAISE(ABORT, 'negative quantity'); END;
CREATE TRIGGER customer_moved AFTER UPDATE OF city ON customer BEGIN
  INSERT INTO audit VALUES ('moved', old.city || '>' || new.city);
  UPDATE audit SET detail = upper(detail) WHERE rowid = last_insert_rowid();
  DELETE FROM audit WHERE rowid < last_insert_rowid() - 20;
END;
CREATE TRIGGER revenue_forgiven INSTEAD OF DELETE ON revenue BEGIN DELETE FROM sale WHERE customer = old.customer; END;

BEGIN;
INSERT INTO customer(name, city, referrer) SELECT printf('Name%03d', n), 'city' || (n % 17), nullif(n / 2, 0) FROM number LIMIT 200;
INSERT INTO item SELECT char(65 + n % 26, 97 + n / 26), n % 5, 1 + n * 0.25, json_array('t' || (n % 3), n) FROM number WHERE n <= 100;
INSERT INTO sale SELECT n, 1 + n * 37 % 190, char(65 + k % 26, 97 + k / 26), k % 5, n % 9, date('2024-01-01', '+' || (n % 365) || ' days')
  FROM (SELECT n, 1 + n * 13 % 100 AS k FROM number);
INSERT INTO attachment VALUES (1, zeroblob(20000)), (2, x'00ff10'), (3, CAST(printf('%.*c', 50000, 'x') AS BLOB));
COMMIT;
CREATE INDEX sale_customer ON sale(customer, day);
CREATE INDEX sale_bulk ON sale(quantity) WHERE quantity > 6;
CREATE INDEX sale_month ON sale(substr(day, 1, 7), code);
CREATE INDEX customer_city ON customer(city, name);
ANALYZE;

-- Joins, subqueries and compounds
SELECT name, total FROM customer JOIN revenue ON customer = id WHERE city = 'city3' ORDER BY total DESC, name LIMIT 5 OFFSET 1;
SELECT c.name, count(s.id) FROM customer c LEFT JOIN sale s ON s.customer = c.id GROUP BY c.id HAVING count(s.id) < 15 AND c.id > 185;
SELECT count(*), count(a.id), count(b.id) FROM customer a FULL JOIN customer b ON a.id = b.referrer;
SELECT count(*) FROM sale NATURAL JOIN item RIGHT JOIN customer ON customer.id = sale.customer AND price > 20;
SELECT count(*) FROM sale a, sale b WHERE a.day = b.day AND a.size = b.quantity;
SELECT count(*) FROM sale, customer, item WHERE customer.id = customer AND item.code = sale.code AND item.size = sale.size AND city GLOB 'city1?' AND price < 5;
SELECT id FROM sale WHERE (customer = 7 AND day > '2024-09') OR id BETWEEN 10 AND 12 OR (quantity > 6 AND quantity = 8 AND id < 50) ORDER BY 1;
SELECT id FROM sale WHERE customer = 3 OR customer = 4 OR customer = 5 ORDER BY day DESC, id LIMIT 3;
SELECT count(*) FROM sale WHERE customer = 9 OR substr(day, 1, 7) = '2024-02';
SELECT DISTINCT substr(day, 1, 7) FROM sale WHERE (code, size) IN (SELECT code, size FROM item WHERE price > 25);
SELECT name FROM customer c WHERE name LIKE 'name19%' AND NOT EXISTS (SELECT 1 FROM sale WHERE customer = c.id);
SELECT count(*) FROM customer c WHERE EXISTS (SELECT 1 FROM sale WHERE id = c.id AND quantity = 2) AND id NOT IN (1, 2, 11);
SELECT (SELECT max(day) FROM sale WHERE customer = c.id), (city, id) > ('city1', 1) FROM customer c WHERE (city, name) >= ('city9', 'Name150');
SELECT min(id), sum(DISTINCT size), avg(quantity), total(size) FILTER (WHERE id > 9), group_concat(DISTINCT size ORDER BY size DESC) FROM sale;
SELECT max(customer) FROM sale;
SELECT count(*) FROM sale;
SELECT substr(day, 1, 7), count(DISTINCT code) FROM sale GROUP BY 1;
SELECT size FROM item UNION SELECT quantity FROM sale EXCEPT SELECT 3 INTERSECT SELECT id FROM customer;
SELECT city FROM customer UNION SELECT code FROM item WHERE size = 1 ORDER BY 1 COLLATE by_length DESC LIMIT 6;
SELECT * FROM (SELECT id, name FROM customer UNION ALL SELECT id, day FROM sale) WHERE id = 42 ORDER BY 2 NULLS LAST;
WITH RECURSIVE chain(id, depth) AS (SELECT 199, 0 UNION SELECT referrer, depth + 1 FROM customer JOIN chain USING (id) ORDER BY 2),
  named AS MATERIALIZED (SELECT name, depth FROM chain JOIN customer USING (id)) SELECT * FROM named;
SELECT digest(group_concat(line)) FROM (SELECT printf('%s%.900c', day, 'x') || id AS line FROM sale ORDER BY line DESC);
EXPLAIN QUERY PLAN SELECT * FROM revenue JOIN customer ON id = customer WHERE city IN ('city1', 'city2') ORDER BY total;
EXPLAIN SELECT upper(name) FROM customer WHERE city = 'city1';

-- Windows
SELECT id, row_number() OVER w, rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w, ntile(3) OVER w,
  lag(id) OVER w, lead(id, 2, 0) OVER w, first_value(id) OVER w, last_value(id) OVER w, nth_value(id, 2) OVER w
  FROM sale WHERE id < 20 WINDOW w AS (PARTITION BY size % 2 ORDER BY quantity);
SELECT sum(quantity) OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING), count(*) OVER (ORDER BY size RANGE 1 PRECEDING),
  max(id) OVER (ORDER BY size GROUPS BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE TIES),
  group_concat(code) OVER (ORDER BY id ROWS 1 PRECEDING), json_group_array(id) OVER (ORDER BY id ROWS 1 PRECEDING) FROM sale WHERE id < 12;

-- Functions
SELECT abs(-3), round(2.567, 2), sign(-2), hex('é'), unhex('4142'), quote('it''s'), quote(x'01'), quote(1.5), typeof(1e3), unicode('€'),
  instr('haystack', 'st'), replace('banana', 'an', 'AN'), trim('  x '), ltrim('aab', 'a'), lower('ABC'), length('añb'), octet_length('añb'),
  coalesce(NULL, 2), iif(1 > 2, 'y', 'n'), min(3, 1), concat('a', 1), concat_ws('-', 1, 2), likely(1), 'a_c' LIKE 'a!_c' ESCAPE '!',
  format('%5.2f|%,d|%e|%q|%x', 3.14159, 1234567, 1e10, 'o''k', 255), CAST('12abc' AS INT), CAST('1.50' AS NUMERIC), 7 / 2, 7 % 3, 1 << 40, ~5,
  9223372036854775807 + 1, 0x1F, 1_000, CASE 2 WHEN 1 THEN 'one' ELSE 'other' END, NULL IS NOT DISTINCT FROM NULL, 1 IS TRUE,
  'a ' = 'a' COLLATE RTRIM, length(randomblob(4)), typeof(random()), changes(), sqlite_version(), sqlite_compileoption_used('THREADSAFE');
SELECT datetime(1700000000, 'unixepoch', 'start of month', 'weekday 3'), time('12:34:56.789+02:00', 'subsec'), julianday('2000-01-01'),
  unixepoch('2024-02-29', '+1 year', 'floor'), strftime('%Y %j %W %V %w %H:%M:%f', 2460000.25), timediff('2024-03-01', '2020-12-25');
WITH doc(j) AS (VALUES ('{"a": [1, 2.5, "x\u00e9\n"], b: {c: null, "d": true}, /* five */ e: 0x10}'))
SELECT json(j), j -> '$.a', j ->> '$.a[#-1]', json_extract(jsonb(j), '$.b.d', '$.e'), json_type(j, '$.b'), json_valid(j), json_valid(jsonb(j), 8),
  json_array_length(j, '$.a'), json_set(j, '$.b.z.y', json_object('k', 1)), json_insert(j, '$.a[#]', 4), json_replace(j, '$.e', 'r'),
  json_remove(j, '$.a[0]'), json_patch(j, '{"b": {"c": 1, "d": null}}'), json_pretty(j), json_quote('q"'), json_error_position('[1,,') FROM doc;
SELECT fullkey, type, atom, path FROM json_tree('{"a": [1, {"b": 2}], "c d": "e"}');
SELECT json_group_object(tag, items) FROM (SELECT value AS tag, count(*) AS items FROM item, json_each(tags) WHERE type = 'text' GROUP BY 1);

-- Changes
INSERT INTO customer(name, city) VALUES ('NAME007', 'harbour') ON CONFLICT (name) DO UPDATE SET city = excluded.city RETURNING *;
INSERT OR IGNORE INTO customer(name) VALUES ('name008');
REPLACE INTO attachment VALUES (3, zeroblob(9000));
UPDATE item SET (price, tags) = (SELECT price + 1, '[]') WHERE size = 2;
UPDATE customer SET city = 'uptown' FROM revenue WHERE customer = id AND total > 1100;
UPDATE customer SET id = 1000 WHERE id = 150;
SAVEPOINT outer_work;
DELETE FROM sale WHERE id % 3 = 0;
SAVEPOINT inner_work;
DELETE FROM customer WHERE id < 100;
ROLLBACK TO inner_work;
DELETE FROM revenue WHERE total < 300;
RELEASE outer_work;
BEGIN IMMEDIATE;
DELETE FROM sale;
ROLLBACK;
SELECT * FROM audit;

-- Errors, on purpose
INSERT INTO customer(name) VALUES ('name001');
INSERT INTO sale(id, quantity) VALUES (1, 1);
INSERT INTO sale(quantity) VALUES (-1);
INSERT INTO sale(customer) VALUES (99999);
INSERT INTO attachment VALUES (9, 'text');
UPDATE item SET price = -1;
SELECT missing FROM sale;
SELECT 1 UNION SELECT 1, 2;
SELECT json('{');
SELECT FROM;

-- Schema changes and maintenance
ALTER TABLE audit ADD COLUMN seen INT DEFAULT 0 CHECK (seen >= 0);
ALTER TABLE sale RENAME COLUMN quantity TO amount;
ALTER TABLE audit RENAME TO history;
ALTER TABLE history DROP COLUMN seen;
CREATE TEMP TABLE snapshot AS SELECT * FROM sale;
ATTACH 'archive.db' AS archive;
PRAGMA archive.journal_mode = WAL;
CREATE TABLE archive.old_sale(id INT, customer INT, code TEXT, size INT, amount INT, day TEXT);
INSERT INTO old_sale SELECT * FROM snapshot;
BEGIN;
SAVEPOINT trial;
UPDATE old_sale SET day = day || printf('%.200c', '.');
ROLLBACK TO trial;
DELETE FROM old_sale WHERE id > 500;
ROLLBACK;
PRAGMA archive.wal_checkpoint(TRUNCATE);
SELECT count(*), sum(amount) FROM old_sale;
DETACH archive;
DROP TABLE snapshot;
DROP TRIGGER customer_moved;
DROP VIEW revenue;
DROP INDEX sale_month;
DROP TABLE history;
REINDEX;
PRAGMA incremental_vacuum;
PRAGMA synchronous = FULL;
VACUUM;
PRAGMA optimize;
PRAGMA integrity_check;
PRAGMA foreign_key_check;
PRAGMA index_list(sale);
SELECT name, type FROM pragma_table_xinfo('item');
SELECT digest(group_concat(id || customer || code || amount || day)) FROM sale;
