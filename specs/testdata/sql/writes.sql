CREATE TABLE stock (
  id INT PRIMARY KEY,
  name VARCHAR(5) NOT NULL UNIQUE,
  qty SMALLINT DEFAULT 1 CHECK (qty >= 0),
  price DECIMAL(4,2)
);
INSERT INTO stock (_key, name) VALUES (1, 'nut');
INSERT INTO stock VALUES (2, 'bolt', DEFAULT, 1.5), (3, 'cog', '7', 2);
SELECT * FROM stock ORDER BY id;
-- => (1, 'nut', 1, NULL), (2, 'bolt', 1, 1.50), (3, 'cog', 7, 2.00)

-- One bad row undoes its whole statement, whichever partitions the others are in.
INSERT INTO stock (id, name) VALUES (4, 'pin'), (5, 'rod'), (1, 'tap');
-- => error duplicate_key
INSERT INTO stock (id, name) VALUES (4, 'pin'), (4, 'rod');
-- => error duplicate_key
INSERT INTO stock (id, name) VALUES (4, 'pin'), (5, 'nut');
-- => error duplicate_key
INSERT INTO stock (id, name) VALUES (4, 'pin'), (5, NULL);
-- => error not_null name
INSERT INTO stock (name) VALUES ('pin');
-- => error not_null id
INSERT INTO stock (id, name) VALUES (4, 'pin'), (5, 'washer');
-- => error value_too_long name
INSERT INTO stock (id, name, price) VALUES (4, 'pin', 100);
-- => error out_of_range price
UPDATE stock SET qty = qty - 2;
-- => error check_failed
UPDATE stock SET qty = qty * 5000;
-- => error out_of_range qty
UPDATE stock SET qty = 7 / (id - 3) + 9;
-- => error division_by_zero
SELECT COUNT(*), SUM(qty) FROM stock;
-- => (3, 9)

-- Assignments read the old row, and keys and unique values may trade places.
UPDATE stock SET id = qty + id, qty = id WHERE id = 3;
UPDATE stock s SET s.id = 3 - id WHERE id < 3;
UPDATE stock SET name = CASE name WHEN 'nut' THEN 'cog' WHEN 'cog' THEN 'nut' ELSE name END;
SELECT id, name, qty FROM stock ORDER BY id;
-- => (1, 'bolt', 1), (2, 'cog', 1), (10, 'nut', 3)
UPDATE stock SET id = 1 WHERE id = 2;
-- => error duplicate_key

-- MERGE replaces the whole row; ON DUPLICATE KEY UPDATE changes what it names.
MERGE INTO stock (id, name) VALUES (10, 'nut'), (11, 'pin');
INSERT INTO stock (id, name, qty) VALUES (1, 'x', 5), (12, 'rod', 6) ON DUPLICATE KEY UPDATE qty = qty + VALUES(qty);
SELECT * FROM stock WHERE id <> 2 ORDER BY id;
-- => (1, 'bolt', 6, 1.50), (10, 'nut', 1, NULL), (11, 'pin', 1, NULL), (12, 'rod', 6, NULL)
INSERT INTO stock (id, name) VALUES (1, 'x'), (1, 'y') ON DUPLICATE KEY UPDATE qty = qty + 1;
-- => error too_many_rows twice

-- A statement does not see its own writes.
INSERT INTO stock (id, name) SELECT id + 100, name || '2' FROM stock;
UPDATE stock SET qty = (SELECT COUNT(*) FROM stock o WHERE o.qty > stock.qty) WHERE id IN (SELECT id + 100 FROM stock);
SELECT COUNT(*), SUM(qty) FROM stock;
-- => (10, 25)
DELETE FROM stock ORDER BY id DESC LIMIT 4;
WITH gone AS (SELECT MIN(id) AS id FROM stock) DELETE FROM stock WHERE id = (SELECT id FROM gone);
SELECT id FROM stock ORDER BY id;
-- => (2), (10), (11), (12), (101)
TRUNCATE TABLE stock;
INSERT INTO stock (id, name) VALUES (1, 'nut');
SELECT COUNT(*) FROM stock;
-- => (1)

-- Generated keys, named and hidden.
CREATE TABLE ticket (id INT AUTO_INCREMENT PRIMARY KEY, token UUID DEFAULT RANDOM_UUID(), note VARCHAR);
INSERT INTO ticket (note) VALUES ('a'), ('b');
INSERT INTO ticket DEFAULT VALUES;
SELECT COUNT(DISTINCT id), COUNT(DISTINCT token) FROM ticket;
-- => (3, 3)
CREATE TABLE tally (mark INT);
INSERT INTO tally VALUES (1), (1), (1);
DELETE FROM tally LIMIT 1;
UPDATE tally SET mark = mark + 1;
SELECT * FROM tally;
-- => (2), (2)
