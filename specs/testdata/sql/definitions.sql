CREATE TABLE pet (id INT PRIMARY KEY, name VARCHAR(3), age TINYINT, CONSTRAINT born CHECK (age >= 0));
INSERT INTO pet VALUES (1, 'Rex', 3), (2, 'Tom', 3);

-- Old rows get a new column's default, and a dropped column's values never come back.
ALTER TABLE pet ADD COLUMN legs INT NOT NULL DEFAULT 4;
ALTER TABLE pet ALTER COLUMN legs SET DEFAULT 2;
INSERT INTO pet (id, name) VALUES (3, 'Pia');
SELECT legs FROM pet ORDER BY id;
-- => (4), (4), (2)
ALTER TABLE pet DROP COLUMN legs;
ALTER TABLE pet ADD legs VARCHAR;
SELECT * FROM pet WHERE id = 1;
-- => (1, 'Rex', 3, NULL)

-- Widening keeps values, keys and indexes.
CREATE INDEX ON pet (age DESC, name) INLINE_SIZE 10;
ALTER TABLE pet ALTER COLUMN id BIGINT, ALTER COLUMN age INT, ALTER COLUMN name VARCHAR;
INSERT INTO pet (id, name, age) VALUES (5000000000, 'Methuselah', 969);
SELECT name FROM pet USE INDEX (pet_age_name_IDX) WHERE age >= 3 ORDER BY age DESC, name;
-- => ('Methuselah'), ('Rex'), ('Tom')
SELECT name FROM pet WHERE id = 2;
-- => ('Tom')

-- A constraint follows its column.
ALTER TABLE pet RENAME COLUMN age TO years;
UPDATE pet SET years = -1 WHERE id = 1;
-- => error check_failed born
ALTER TABLE pet DROP CONSTRAINT born;
UPDATE pet SET years = -1 WHERE id = 3;

-- A unique index that the rows contradict leaves no trace.
CREATE UNIQUE INDEX one_each ON pet (years);
-- => error duplicate_key
INSERT INTO pet (id, name, years) VALUES (4, 'Ada', 3);
CREATE UNIQUE INDEX one_each ON pet (name);
INSERT INTO pet (id, name) VALUES (6, 'Ada');
-- => error duplicate_key
DROP INDEX one_each;
INSERT INTO pet (id, name) VALUES (6, 'Ada');

-- A name is sought in the current schema, then in the one schema that has it.
CREATE TABLE north.barn (id INT PRIMARY KEY);
INSERT INTO barn VALUES (1);
CREATE TABLE south.barn (id INT PRIMARY KEY);
SELECT COUNT(*) FROM barn;
-- => error ambiguous_name
USE North;
SELECT "NORTH".barn.id, (SELECT COUNT(*) FROM south.barn), (SELECT COUNT(*) FROM pet) FROM barn;
-- => (1, 0, 6)
USE PUBLIC;

-- A table made again under an old name is empty.
CREATE VIEW elder AS SELECT name FROM pet WHERE years > 100;
ALTER TABLE pet RENAME TO animal;
SELECT * FROM elder;
-- => error unknown_table elder
DROP TABLE animal;
CREATE TABLE pet (name VARCHAR, years INT);
SELECT COUNT(*) FROM elder;
-- => (0)
