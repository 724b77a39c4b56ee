CREATE TABLE sale (id INT PRIMARY KEY, town VARCHAR, item VARCHAR, day DATE, qty INT);
INSERT INTO sale VALUES
  (1, 'Ayr', 'tea', '2031-01-01', 5), (2, 'Ayr', 'jam', '2031-01-02', 1), (3, 'Ayr', 'tea', '2031-01-05', 2),
  (4, 'Ely', 'tea', '2031-01-05', 4), (5, 'Ely', NULL, '2031-01-06', NULL);

-- Order and paging.
SELECT id FROM sale ORDER BY qty DESC NULLS FIRST, id LIMIT 2;
-- => (5), (1)
SELECT -id AS qty FROM sale ORDER BY qty LIMIT 1;
-- => (-5)
SELECT id AS n FROM sale ORDER BY n % 2, sale.qty NULLS LAST;
-- => (2), (4), (3), (1), (5)
SELECT TOP 1 id FROM sale ORDER BY 1 DESC;
-- => (5)
SELECT id FROM sale ORDER BY id OFFSET 3 ROWS;
-- => (4), (5)
SELECT id FROM sale ORDER BY id OFFSET 1 ROW FETCH NEXT ROW ONLY;
-- => (2)
SELECT id FROM sale ORDER BY id LIMIT 1, 2;
-- => (2), (3)
SELECT id FROM sale ORDER BY id LIMIT -1 OFFSET 4;
-- => (5)
SELECT COUNT(*) FROM (SELECT id FROM sale ORDER BY id LIMIT NULL);
-- => (5)
SELECT DISTINCT UPPER(town) FROM sale ORDER BY UPPER(town) DESC;
-- => ('ELY'), ('AYR')

-- Groups.
SELECT id % 2 AS odd, SUM(qty) total FROM sale GROUP BY odd HAVING total > 5;
-- => (1, 7)
SELECT NOT (qty > 2), COUNT(*) FROM sale GROUP BY qty > 2 ORDER BY 1;
-- => (NULL, 1), (false, 2), (true, 2)
SELECT town, COUNT(*) FROM sale GROUP BY _key HAVING id = 4;
-- => ('Ely', 1)
SELECT (SELECT MAX(id) FROM sale s WHERE s.town = sale.town), COUNT(*) FROM sale GROUP BY 1 ORDER BY 1;
-- => (3, 3), (5, 2)
SELECT COUNT(*) FILTER (WHERE qty > 1), GROUP_CONCAT(DISTINCT item ORDER BY item DESC SEPARATOR '+') FROM sale;
-- => (3, 'tea+jam')
SELECT 1 FROM sale HAVING COUNT(*) = 5;
-- => (1)
SELECT town, item, GROUPING(town, item), SUM(qty) FROM sale WHERE town = 'Ely' GROUP BY ROLLUP (town, item) ORDER BY 3, 2;
-- => ('Ely', NULL, 0, NULL), ('Ely', 'tea', 0, 4), ('Ely', NULL, 1, 4), (NULL, NULL, 3, 4)
SELECT COUNT(*) FROM (SELECT 1 FROM sale GROUP BY CUBE (town, item));
-- => (10)
SELECT town, COUNT(town), (SELECT town || '!') FROM sale GROUP BY GROUPING SETS ((town), ()) ORDER BY town;
-- => (NULL, 5, NULL), ('Ayr', 3, 'Ayr!'), ('Ely', 2, 'Ely!')
SELECT COUNT(*) FROM sale WHERE id > 9 GROUP BY ROLLUP (town);
-- => (0)

-- An aggregate of outer columns belongs to the outer query.
SELECT (SELECT SUM(sale.qty)) FROM sale;
-- => (12)
SELECT town FROM sale o GROUP BY town HAVING EXISTS (SELECT 1 FROM sale i WHERE i.qty > MAX(o.qty));
-- => ('Ely')

-- Subqueries.
SELECT id FROM sale WHERE qty >= ALL (SELECT qty FROM sale WHERE town = 'Ayr');
-- => (1)
SELECT COUNT(*) FROM sale WHERE id NOT IN (SELECT qty FROM sale);
-- => (0)
SELECT id FROM sale WHERE (town, qty) IN (SELECT town, MIN(qty) FROM sale GROUP BY town) ORDER BY id;
-- => (2), (4)
SELECT CASE (SELECT COUNT(*) FROM sale) WHEN 4 THEN 'four' WHEN 5 THEN 'five' END, ((SELECT 1) + 1), ((SELECT 3) EXCEPT SELECT 4);
-- => ('five', 2, 3)
SELECT (SELECT id FROM sale);
-- => error too_many_rows

-- Windows.
SELECT id, RANK() OVER w, SUM(qty) OVER w FROM sale WHERE id > 1 WINDOW w AS (ORDER BY day) ORDER BY id;
-- => (2, 1, 1), (3, 2, 7), (4, 2, 7), (5, 4, 7)
SELECT SUM(qty) OVER (w ROWS 1 PRECEDING), LAG(id, 1, 0) OVER w FROM sale WINDOW w AS (PARTITION BY town ORDER BY id) ORDER BY id;
-- => (5, 0), (6, 1), (3, 2), (4, 0), (4, 4)
SELECT COUNT(*) OVER (ORDER BY day DESC RANGE BETWEEN INTERVAL '1' DAY PRECEDING AND CURRENT ROW) FROM sale ORDER BY id;
-- => (2), (1), (3), (3), (1)
SELECT town, SUM(SUM(qty)) OVER (ORDER BY town DESC) FROM sale GROUP BY town ORDER BY ROW_NUMBER() OVER (ORDER BY town);
-- => ('Ayr', 12), ('Ely', 4)
SELECT COUNT(DISTINCT town) OVER (), COUNT(DISTINCT town) OVER (ORDER BY id), COUNT(town) OVER (ORDER BY id) FROM sale ORDER BY id;
-- => (2, 1, 1), (2, 1, 2), (2, 1, 3), (2, 2, 4), (2, 2, 5)
SELECT COUNT(DISTINCT town) OVER (ORDER BY id ROWS 1 PRECEDING) FROM sale;
-- => error unsupported

-- INTERSECT binds tighter than UNION and EXCEPT.
SELECT 1 UNION SELECT 2 INTERSECT SELECT 3;
-- => (1)
SELECT id FROM sale MINUS SELECT qty FROM sale UNION ALL SELECT 0.5 ORDER BY id DESC;
-- => (3.0), (0.5)
(SELECT id FROM sale ORDER BY id DESC LIMIT 1) UNION (SELECT id FROM sale ORDER BY id LIMIT 1) ORDER BY 1;
-- => (1), (5)
(SELECT id FROM sale ORDER BY id LIMIT 3) ORDER BY id DESC LIMIT 1;
-- => (3)

-- CTEs and views.
WITH sale AS (SELECT id + 10 AS id FROM sale), top (n) AS (SELECT MAX(id) FROM sale) SELECT a.n + b.n FROM top a, top b;
-- => (30)
(WITH sale AS (SELECT id + 10 AS id FROM sale) SELECT MAX(id) FROM sale) UNION SELECT MAX(id) FROM sale ORDER BY 1;
-- => (5), (15)
WITH RECURSIVE half (n) AS (SELECT 1 UNION ALL SELECT n * 0.5 FROM half WHERE n > 0.3) SELECT SUM(n) FROM half;
-- => (1.75)
WITH ring AS (SELECT id FROM sale WHERE id = 1 UNION SELECT id % 3 + 1 FROM ring) SELECT COUNT(*) FROM ring;
-- => (3)
CREATE VIEW town_total (town, total) AS SELECT town, SUM(qty) FROM sale GROUP BY town;
WITH sale AS (SELECT 1) SELECT total FROM town_total WHERE town = 'Ayr';
-- => (8)
