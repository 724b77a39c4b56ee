CREATE TABLE la (k INT, a VARCHAR);
CREATE TABLE lb (k BIGINT, b VARCHAR);
CREATE TABLE lc (k INT PRIMARY KEY, c VARCHAR) WITH "template=replicated";
CREATE TABLE nothing (n INT);
INSERT INTO la VALUES (1, 'a1'), (2, 'a2'), (NULL, 'a0');
INSERT INTO lb VALUES (2, 'b2'), (3, 'b3');
INSERT INTO lc VALUES (3, 'c3'), (4, 'c4');

-- A shared column comes first and once, and has the value of whichever side is there.
SELECT * FROM la JOIN lb USING (k);
-- => (2, 'a2', 'b2')
SELECT * FROM la RIGHT JOIN lb USING (k) ORDER BY k;
-- => (2, 'a2', 'b2'), (3, NULL, 'b3')
SELECT k, la.k, lb.* FROM la FULL JOIN lb USING (k) ORDER BY 1;
-- => (NULL, NULL, NULL, NULL), (1, 1, NULL, NULL), (2, 2, 2, 'b2'), (3, NULL, 3, 'b3')
SELECT * FROM la NATURAL FULL OUTER JOIN lb NATURAL FULL JOIN lc WHERE k > 1 ORDER BY k;
-- => (2, 'a2', 'b2', NULL), (3, NULL, 'b3', 'c3'), (4, NULL, NULL, 'c4')
SELECT k, COUNT(*) FROM la FULL JOIN lb USING (k) GROUP BY k ORDER BY k DESC LIMIT 2;
-- => (3, 1), (2, 1)

-- Joins group from the left, and a comma binds loosest.
SELECT COUNT(*) FROM nothing CROSS JOIN la RIGHT JOIN lb ON la.k = lb.k;
-- => (2)
SELECT COUNT(*) FROM nothing JOIN la RIGHT JOIN lb ON la.k = lb.k;
-- => (2)
SELECT COUNT(*) FROM nothing JOIN la FULL JOIN lb ON la.k = lb.k;
-- => (2)
SELECT COUNT(*) FROM nothing, la RIGHT JOIN lb ON la.k = lb.k;
-- => (0)
SELECT a, b, c FROM la LEFT JOIN lb JOIN lc ON lb.k = lc.k ON la.k + 1 = lb.k ORDER BY a;
-- => ('a0', NULL, NULL), ('a1', NULL, NULL), ('a2', 'b3', 'c3')
SELECT a, b, c FROM la LEFT JOIN (lb CROSS JOIN lc) ON la.k = lb.k AND lc.k = 4 WHERE la.k = 2;
-- => ('a2', 'b2', 'c4')

-- Tables that are not stored.
SELECT a, next FROM la, LATERAL (SELECT MIN(k) FROM lb WHERE lb.k > la.k) AS l (next) ORDER BY a;
-- => ('a0', NULL), ('a1', 2), ('a2', 3)
SELECT * FROM (VALUES (1, 'x'), (2.5, NULL)) v (n, s) ORDER BY n;
-- => (1.0, 'x'), (2.5, NULL)
SELECT a, tag FROM la JOIN TABLE(id INT = (2, 5), tag VARCHAR = ('two', 'five')) t ON t.id = la.k;
-- => ('a2', 'two')
SELECT COUNT(*) FROM TABLE_DISTINCT(id INT = (1, 1, 2));
-- => (2)
SELECT 1 FROM dual;
-- => (1)

-- _key and _val.
SELECT _key, _val FROM lc WHERE _key = 3;
-- => (3, 'c3')
SELECT la._val FROM lb LEFT JOIN la ON la.k = lb.k ORDER BY lb.k;
-- => ('{"a":"a2","k":2}'), (NULL)
