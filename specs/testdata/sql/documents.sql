CREATE TABLE basket (id INT PRIMARY KEY, doc JSON);
INSERT INTO basket VALUES
  (1, '{"owner": {"name": "Ada", "age": 36}, "lines": [{"sku": "a", "qty": 2}, {"sku": "b", "qty": 10}], "tags": ["x", "1"], "a b": null}'),
  (2, '{"owner": {"name": "Bob", "age": 9}, "lines": [], "tags": null}'),
  (3, NULL);

SELECT JSON_VALUE(doc, '$.owner.name'), JSON_VALUE(doc, '$.lines[1].qty'), JSON_VALUE(doc, '$.owner') FROM basket ORDER BY id;
-- => ('Ada', '10', NULL), ('Bob', NULL, NULL), (NULL, NULL, NULL)
SELECT id FROM basket WHERE JSON_VALUE(doc, '$.owner.age') > 10;
-- => (1)
SELECT JSON_QUERY(doc, '$.lines[0]'), JSON_EXISTS(doc, '$."a b"'), JSON_EXISTS(doc, '$.c'), JSON_LENGTH(doc, '$.lines'), JSON_KEYS(doc, '$.owner')
FROM basket WHERE id = 1;
-- => ('{"qty":2,"sku":"a"}', true, false, 2, '["age","name"]')
SELECT JSON_VALUE(doc, 'owner') FROM basket;
-- => error bad_argument path

SELECT b.id, JSON_VALUE(line, '$.sku') FROM basket b, UNNEST(JSON_QUERY(b.doc, '$.lines')) AS l(line) WHERE JSON_VALUE(line, '$.qty') > 5;
-- => (1, 'b')
SELECT tag FROM basket b CROSS JOIN UNNEST(JSON_QUERY(b.doc, '$.tags')) t(tag) ORDER BY tag;
-- => ('"1"'), ('"x"')
SELECT b.id, COUNT(line) FROM basket b LEFT JOIN LATERAL UNNEST(JSON_QUERY(b.doc, '$.lines')) l(line) ON TRUE GROUP BY b.id ORDER BY b.id;
-- => (1, 2), (2, 0), (3, 0)
SELECT id FROM basket b WHERE EXISTS (SELECT 1 FROM UNNEST(JSON_QUERY(b.doc, '$.tags')) t(tag) WHERE tag = 'x');
-- => (1)
SELECT SUM(n) FROM UNNEST('[1, 2, 4]') t(n);
-- => (7)
SELECT * FROM basket b, UNNEST(b.doc);
-- => error type_mismatch list
