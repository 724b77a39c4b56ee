CREATE TABLE users (
  id INT PRIMARY KEY, firstName VARCHAR, age INT, score DOUBLE, balance DECIMAL(10,2), active BOOLEAN, joined TIMESTAMP,
  address JSON, name JSON, tags JSON, dependents JSON);
INSERT INTO users VALUES
  (1, 'Ada', 36, 1.5, 19.99, TRUE, '2020-01-02 03:04:05.000000001', '{"City": "London", "zip": 1}', '{"first": "Ada", "middle": "K"}',
   '["x", "y"]', '[{"name": "Byron", "age": 9, "toys": ["kite", "top"]}, {"name": "Anne", "age": 7, "toys": []}]'),
  (2, 'Bob', NULL, 'NaN', 5, FALSE, '2020-01-02 03:04:05', '{"City": "Paris", "zip": 2.0}', '{"first": "Bob"}',
   '[]', '[{"name": "Anne", "age": 12}]'),
  (3, 'Cy', 20, 'Infinity', NULL, NULL, '2021-06-01', '{"City": null}', '{"first": "Cy", "middle": null}', '["y", null]', '[]'),
  (4, NULL, 36, NULL, 0.5, TRUE, NULL, NULL, NULL, NULL, NULL);

CREATE TABLE orders (id INT PRIMARY KEY, userId INT, total DOUBLE, ship JSON);
INSERT INTO orders VALUES (10, 1, 5, '{"city": "Paris"}'), (11, 1, 7, '{"city": "London"}'), (12, 2, 1, '{}'), (13, NULL, 2, NULL);

-- One attribute of every kind, and none.
CREATE TABLE docs (id INT PRIMARY KEY, doc JSON);
INSERT INTO docs VALUES
  (1, '{"v": 1, "size": "XL"}'), (2, '{"v": 1.0}'), (3, '{"v": 2.5}'), (4, '{"v": "1"}'), (5, '{"v": null}'), (6, '{}'),
  (7, '{"v": true}'), (8, '{"v": [1, 2]}'), (9, '{"v": "abc"}');

CREATE TABLE "spare-parts" (id INT PRIMARY KEY, "select" VARCHAR) WITH "template=replicated";
INSERT INTO "spare-parts" VALUES (1, 'bolt');
