-- Each case is a query, and after four dashes SQLite's way to say it, if that differs.
SELECT k, a, COUNT(*), SUM(b), COUNT(DISTINCT j) FROM r GROUP BY ROLLUP (k, a)
----
SELECT k, a, COUNT(*), SUM(b), COUNT(DISTINCT j) FROM r GROUP BY k, a
UNION ALL SELECT k, NULL, COUNT(*), SUM(b), COUNT(DISTINCT j) FROM r GROUP BY k
UNION ALL SELECT NULL, NULL, COUNT(*), SUM(b), COUNT(DISTINCT j) FROM r

SELECT a, GROUPING(a), SUM(a), COUNT(1) FILTER (WHERE b IS NULL) FROM r GROUP BY ROLLUP (a)
----
SELECT a, 0, SUM(a), COUNT(1) FILTER (WHERE b IS NULL) FROM r GROUP BY a
UNION ALL SELECT NULL, 1, SUM(a), COUNT(1) FILTER (WHERE b IS NULL) FROM r

SELECT k, (SELECT SUM(n) FROM (SELECT COUNT(*) + 1 AS n FROM s WHERE s.a > r.a GROUP BY ROLLUP (s.k)) v) FROM r
----
SELECT k, (SELECT 2 * COUNT(*) + COUNT(DISTINCT s.k) + 1 FROM s WHERE s.a > r.a) FROM r

SELECT a FROM r INTERSECT ALL SELECT b FROM s
----
SELECT a FROM (SELECT a, ROW_NUMBER() OVER (PARTITION BY a) FROM r INTERSECT SELECT b, ROW_NUMBER() OVER (PARTITION BY b) FROM s)

SELECT a FROM r EXCEPT ALL SELECT b FROM s EXCEPT ALL SELECT k FROM t
----
SELECT a FROM (SELECT a, ROW_NUMBER() OVER (PARTITION BY a) FROM r
EXCEPT SELECT b, ROW_NUMBER() OVER (PARTITION BY b) FROM (SELECT b FROM s UNION ALL SELECT k FROM t))

SELECT k, j FROM r WHERE a > ALL (SELECT b FROM s WHERE s.k = r.j)
----
SELECT k, j FROM r WHERE NOT EXISTS (SELECT 1 FROM s WHERE s.k = r.j AND (r.a > s.b) IS NOT TRUE)

SELECT k, j, CASE a < ANY (SELECT b FROM s) WHEN TRUE THEN 1 WHEN FALSE THEN 0 END FROM r
----
SELECT k, j, CASE WHEN EXISTS (SELECT 1 FROM s WHERE r.a < s.b) THEN 1
WHEN NOT EXISTS (SELECT 1 FROM s WHERE (r.a < s.b) IS NULL) THEN 0 END FROM r

SELECT k, COUNT(DISTINCT a) FILTER (WHERE b > 1), SUM(DISTINCT b), COUNT(*), MAX(DISTINCT j), CAST(AVG(j) * COUNT(*) AS INT) FROM r GROUP BY k
----
SELECT k, COUNT(DISTINCT a) FILTER (WHERE b > 1), SUM(DISTINCT b), COUNT(*), MAX(j), SUM(j) FROM r GROUP BY k

-- A second row is an error only where the value is asked for.
SELECT k, CASE WHEN (SELECT COUNT(*) FROM s WHERE s.k = r.k) = 1 THEN (SELECT a FROM s WHERE s.k = r.k) END FROM r

SELECT k, (SELECT a + 1 FROM s WHERE s.k = r.k AND s.j = r.j), (SELECT 7 FROM s WHERE s.k = r.a AND s.j = 1), (SELECT r.b) FROM r

SELECT k, (SELECT COUNT(*) FROM s WHERE s.k = r.k HAVING COUNT(*) < 2) FROM r

SELECT k, (SELECT SUM(s.a + r.b) FROM s), (SELECT MAX(x) FROM (SELECT r.a AS x UNION ALL SELECT r.b) v) FROM r

SELECT k, j FROM r WHERE (SELECT MAX(a) FROM s WHERE s.k = r.k) IN (SELECT b FROM t WHERE t.j <> r.j)

SELECT k, j FROM r WHERE (SELECT MAX(a) FROM s WHERE s.k < r.k) BETWEEN j AND b

SELECT k, (SELECT COUNT(*) FROM s WHERE s.a < r.k) FROM r GROUP BY k HAVING SUM(j) > (SELECT MIN(b) FROM t WHERE t.k = r.k)

SELECT * FROM (VALUES (1, (SELECT MAX(a) FROM r)), (2, 3)) v

WITH RECURSIVE reach (n) AS (SELECT k FROM r WHERE j = 1 UNION SELECT s.j FROM s JOIN reach ON s.k = reach.n) SELECT n FROM reach

WITH RECURSIVE walk (n, d) AS (SELECT 0, 0 UNION ALL SELECT t.j, d + 1 FROM walk JOIN s ON s.k = n JOIN t ON t.k = s.j
WHERE d < 3 AND EXISTS (SELECT 1 FROM u WHERE u.k >= d)) SELECT n, d FROM walk

SELECT k, (WITH RECURSIVE c (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM c WHERE n < r.a) SELECT SUM(n) FROM c) FROM r

SELECT k, (WITH RECURSIVE c (n) AS (SELECT r.j UNION SELECT s.j FROM c JOIN s ON s.k = c.n) SELECT COUNT(*) FROM c) FROM r

SELECT COUNT(*), MAX(a) FROM r WHERE k = 1 AND j = 2 UNION ALL SELECT COUNT(*), MAX(a) FROM s WHERE k = 2 AND j = 1

SELECT k, j, a FROM r WHERE a >= 1 ORDER BY a DESC, b, k, j LIMIT 3

SELECT a FROM r ORDER BY a LIMIT 3 OFFSET 1

SELECT b FROM r WHERE k = 2 ORDER BY b DESC LIMIT 2

SELECT k, j FROM r WHERE a < 2.5 AND k IN (1, 2.0, 2.5, NULL, 3000000000) OR j = 1 AND a IS NULL

-- A key that can fail stays behind its guard.
SELECT r.k, s.k FROM r LEFT JOIN s ON r.j <> 0 AND 4 / r.j = s.k

-- Whichever rows the LIMIT keeps, both references see the same.
WITH few AS (SELECT k, j FROM r LIMIT 3) SELECT COUNT(*) FROM few x JOIN few y ON x.k = y.k AND x.j = y.j WHERE x.k IN (SELECT k FROM few)
----
SELECT MIN(COUNT(*), 3) FROM r

SELECT (SELECT MAX(a) FROM r), (SELECT MIN(a) FROM r), (SELECT MIN(k) FROM s), (SELECT MAX(b) FROM t WHERE k > 1)

SELECT v.x, s.a FROM (SELECT 2 AS x, NULL + 1 AS y) v LEFT JOIN s ON s.k = v.x AND s.j = 1 LEFT JOIN t ON t.k = v.y

-- A subquery may read both sides of a full join.
SELECT r.k, r.a, s.j, s.b FROM r FULL JOIN s ON r.j = s.j AND EXISTS (SELECT 1 FROM t WHERE t.a = r.a AND t.k >= s.b)

SELECT x.k, s.k, s.a FROM (SELECT k, j FROM r ORDER BY k, j LIMIT 3) x FULL JOIN s ON (SELECT COUNT(*) FROM t WHERE t.k = x.k AND t.j <> s.a) = 1

-- Plain calls are finished beside a DISTINCT one, even over no rows.
SELECT COUNT(DISTINCT a), COUNT(*), COUNT(b), SUM(b), MAX(a) FILTER (WHERE j > 1), CAST(AVG(b * 2520) AS INT) FROM r

SELECT k, (SELECT COUNT(DISTINCT a) + 10 * COUNT(*) FROM s WHERE s.j = r.b) FROM r

-- Several DISTINCT arguments are counted apart over one table, and in copies of the rows over a join.
SELECT b, COUNT(DISTINCT a), SUM(k), SUM(DISTINCT j), COUNT(DISTINCT k + j), SUM(DISTINCT a) FROM r WHERE k > 0 GROUP BY b

SELECT r.b, COUNT(DISTINCT r.a), SUM(s.k), SUM(DISTINCT s.j) FROM r JOIN s ON r.k = s.k GROUP BY r.b
