CREATE TABLE origin.crate (id INT PRIMARY KEY, town VARCHAR(9), price DECIMAL(6,2));
INSERT INTO origin.crate VALUES (1, 'Oslo', 1.50), (2, 'Oslo', 2.25), (3, 'Rome', NULL);

CREATE TABLE crate_sums AS SELECT town, SUM(price) AS total, AVG(price) AS mean, COUNT(*) AS n FROM crate GROUP BY town;
SELECT * FROM crate_sums ORDER BY town;
-- => ('Oslo', 3.75, 1.875, 2), ('Rome', NULL, NULL, 1)
SELECT type FROM SYS.TABLE_COLUMNS WHERE table_name = 'crate_sums' ORDER BY ordinal_position;
-- => ('VARCHAR(9)'), ('DECIMAL'), ('DECIMAL'), ('BIGINT')
CREATE TABLE IF NOT EXISTS crate_sums AS SELECT * FROM crate_sums;
SELECT COUNT(*) FROM crate_sums;
-- => (2)

CREATE TABLE crate_keyed (PRIMARY KEY (id, town)) WITH "affinity_key=town" AS (SELECT * FROM crate);
INSERT INTO crate_keyed VALUES (1, 'Oslo', 0);
-- => error duplicate_key
CREATE TABLE crate_typed (n BIGINT PRIMARY KEY, label VARCHAR UNIQUE) AS WITH c AS (SELECT id, id * 2 FROM crate) SELECT * FROM c;
SELECT * FROM crate_typed ORDER BY n;
-- => (1, '2'), (2, '4'), (3, '6')

-- A statement that fails leaves no table.
CREATE TABLE crate_bad (PRIMARY KEY (town)) AS SELECT town FROM crate;
-- => error duplicate_key
CREATE TABLE crate_bad AS SELECT 1 / (id - 2) AS q FROM crate;
-- => error division_by_zero
CREATE TABLE crate_bad (day DATE) AS SELECT id FROM crate;
-- => error type_mismatch
CREATE TABLE crate_bad AS SELECT id, id FROM crate;
-- => error already_exists id
CREATE TABLE crate_bad AS SELECT NULL AS nothing;
-- => error bad_definition CAST
CREATE TABLE crate_bad (a INT) AS SELECT 1, 2;
-- => error bad_definition columns
CREATE TABLE crate_bad AS DELETE FROM crate;
-- => error bad_definition query
CREATE TABLE crate AS SELECT * FROM crate;
-- => error ambiguous_name schema
SELECT COUNT(*) FROM SYS.TABLES WHERE table_name IN ('crate_bad', 'crate');
-- => (1)
DROP TABLE origin.crate, crate_sums, crate_keyed, crate_typed;
