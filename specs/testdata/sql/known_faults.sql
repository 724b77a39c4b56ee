-- Kinds of fault that users of other data grids have met.

-- Non-colocated join.
CREATE TABLE kiln (id INT PRIMARY KEY, heat INT);
CREATE TABLE glaze (id INT PRIMARY KEY, tint VARCHAR);
INSERT INTO kiln VALUES (7,900),(8,NULL);
INSERT INTO glaze VALUES (31,'ash'),(32,'jade'),(33,'rust');
SELECT k.id, g.tint FROM kiln k, glaze g WHERE k.id = 8 ORDER BY g.tint;
-- => (8, 'ash'), (8, 'jade'), (8, 'rust')

-- Join on key parts.
CREATE TABLE port (code VARCHAR PRIMARY KEY, depth INT);
CREATE TABLE berth (num INT, code VARCHAR, ship VARCHAR, PRIMARY KEY (num, code));
INSERT INTO port VALUES ('nx',12),('sq',9);
INSERT INTO berth VALUES (1,'nx','gull'),(2,'nx','tern'),(1,'sq','auk');
SELECT b.ship, p.depth FROM berth b JOIN port p ON p.code = b.code WHERE p.code = 'nx' ORDER BY b.ship;
-- => ('gull', 12), ('tern', 12)

-- The same, colocated.
CREATE TABLE port2 (code VARCHAR PRIMARY KEY, depth INT);
CREATE TABLE berth2 (num INT, code VARCHAR, ship VARCHAR, PRIMARY KEY (num, code)) WITH "affinity_key=code";
INSERT INTO port2 VALUES ('nx',12),('sq',9);
INSERT INTO berth2 VALUES (1,'nx','gull'),(2,'nx','tern'),(1,'sq','auk');
SELECT b.ship, p.depth FROM berth2 b JOIN port2 p ON p.code = b.code WHERE p.code = 'nx' ORDER BY b.ship;
-- => ('gull', 12), ('tern', 12)

-- Outer join, replicated side.
CREATE TABLE aisle (id INT PRIMARY KEY, label VARCHAR) WITH "template=replicated";
CREATE TABLE crate (id INT PRIMARY KEY, aisle_id INT);
INSERT INTO aisle VALUES (1,'dry'),(2,'cold'),(3,'spare');
INSERT INTO crate VALUES (10,1),(11,1),(12,2);
SELECT a.label, c.id FROM aisle a LEFT JOIN crate c ON c.aisle_id = a.id ORDER BY a.id, c.id;
-- => ('dry', 10), ('dry', 11), ('cold', 12), ('spare', NULL)
SELECT a.label FROM crate c RIGHT JOIN aisle a ON c.aisle_id = a.id WHERE c.id IS NULL;
-- => ('spare')

-- Reducer: DISTINCT.
CREATE TABLE ping (id INT PRIMARY KEY, hop INT);
INSERT INTO ping VALUES (1,4),(2,4),(3,4),(4,10),(5,10),(6,NULL),(7,4),(8,1);
SELECT COUNT(DISTINCT hop), SUM(DISTINCT hop), AVG(DISTINCT hop), COUNT(hop), COUNT(*) FROM ping;
-- => (3, 15, 5, 7, 8)

-- Reducer: skipped merge.
CREATE TABLE badge (id INT PRIMARY KEY, tier INT) WITH "backups=1,parallelism=4";
INSERT INTO badge VALUES (1,1),(2,1),(3,2),(4,2),(5,3);
SELECT COUNT(*) FROM badge WHERE id = 3;
-- => (1)
SELECT COUNT(*), MAX(tier) FROM badge WHERE id = 99;
-- => (0, NULL)

-- Reducer: AVG, spill.
CREATE TABLE chore (id INT PRIMARY KEY, began BIGINT, ended BIGINT);
INSERT INTO chore VALUES (1,0,1),(2,0,2),(3,5,7),(4,1,4),(5,8,50),(6,9,NULL);
SELECT AVG(ended - began) FROM chore WHERE ended IS NOT NULL;
-- => (10)
SELECT AVG(ended - began) FROM chore WHERE id > 100;
-- => (NULL)

-- Index vs scan: order.
CREATE TABLE pick (id INT PRIMARY KEY, grove INT, kilos INT);
CREATE INDEX pick_grove ON pick (grove);
INSERT INTO pick VALUES (1,40,3),(2,10,5),(3,30,2),(4,20,8),(5,10,1),(6,40,4),(7,50,9);
SELECT grove, SUM(kilos) FROM pick GROUP BY grove ORDER BY grove;
-- => (10, 6), (20, 8), (30, 2), (40, 7), (50, 9)

-- Composite key.
CREATE TABLE seat (hall VARCHAR, num INT, price INT, PRIMARY KEY (hall, num)) WITH "affinity_key=hall";
INSERT INTO seat VALUES ('low',3,15),('top',3,20),('top',6,25),('top',9,30);
SELECT num FROM seat WHERE hall = 'top' AND num > 3 ORDER BY num;
-- => (6), (9)
SELECT COUNT(*) FROM seat WHERE hall = 'top';
-- => (3)

-- The same, spread by the whole key.
CREATE TABLE seat2 (hall VARCHAR, num INT, price INT, PRIMARY KEY (hall, num));
INSERT INTO seat2 VALUES ('low',3,15),('top',3,20),('top',6,25),('top',9,30);
SELECT num FROM seat2 WHERE hall = 'top' AND num > 3 ORDER BY num;
-- => (6), (9)
SELECT COUNT(*) FROM seat2 WHERE hall = 'top';
-- => (3)

-- Key identity, KV vs SQL.
CREATE TABLE plot (x INT, crop VARCHAR, y INT, PRIMARY KEY (y, x));
INSERT INTO plot (x, y, crop) VALUES (1,2,'rye'),(2,1,'oat');
INSERT INTO plot (y, x, crop) VALUES (2,1,'flax');
-- => error duplicate_key
SELECT x, y, crop FROM plot ORDER BY x;
-- => (1, 2, 'rye'), (2, 1, 'oat')

-- Put invisible to SQL.
CREATE TABLE memo (id INT PRIMARY KEY, body VARCHAR) WITH "atomicity=transactional";
BEGIN;
INSERT INTO memo VALUES (5,'draft');
SELECT body FROM memo WHERE id = 5;
-- => ('draft')
ROLLBACK;
SELECT COUNT(*) FROM memo;
-- => (0)

-- Key type coercion.
CREATE TABLE gear (teeth SMALLINT PRIMARY KEY, alloy VARCHAR);
INSERT INTO gear VALUES (12,'brass'),(48,'steel');
DELETE FROM gear WHERE teeth = 12;
SELECT teeth, alloy FROM gear;
-- => (48, 'steel')

-- The same, narrower.
CREATE TABLE gear2 (teeth TINYINT PRIMARY KEY, alloy VARCHAR);
INSERT INTO gear2 VALUES (12,'brass'),(48,'steel');
DELETE FROM gear2 WHERE teeth = 12;
SELECT teeth, alloy FROM gear2;
-- => (48, 'steel')

-- Index vs scan: NULL.
CREATE TABLE jar (id INT PRIMARY KEY, lid VARCHAR);
INSERT INTO jar VALUES (1,'tin'),(2,NULL),(3,'cork');
SELECT id FROM jar WHERE lid <> 'tin' ORDER BY id;
-- => (3)
CREATE INDEX jar_lid ON jar (lid);
SELECT id FROM jar WHERE lid <> 'tin' ORDER BY id;
-- => (3)
SELECT id FROM jar WHERE lid < 'tin' OR lid IS NULL ORDER BY id;
-- => (2), (3)

-- Index vs scan: duplicates.
CREATE TABLE pipe (id INT PRIMARY KEY, bore INT);
CREATE INDEX pipe_bore ON pipe (bore);
INSERT INTO pipe VALUES (1,10),(2,20),(3,30),(4,NULL);
SELECT id FROM pipe WHERE bore IN (20, 20, NULL) ORDER BY id;
-- => (2)
SELECT id FROM pipe WHERE bore > 15 OR bore >= 10 ORDER BY bore DESC;
-- => (3), (2), (1)

-- Time zone.
CREATE TABLE tide (id INT PRIMARY KEY, seen TIMESTAMP);
INSERT INTO tide VALUES (1,'2024-03-10 02:30:00'),(2,'2024-03-10 23:45:00'),(3,'2024-03-11 00:15:00');
SELECT id, seen FROM tide WHERE seen < '2024-03-11 00:00:00' ORDER BY seen;
-- => (1, '2024-03-10 02:30:00'), (2, '2024-03-10 23:45:00')
