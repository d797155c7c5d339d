-- Posts by the reputation of their last editor, whom half lack.
SELECT CASE WHEN u.Id IS NULL THEN 'none' WHEN u.Reputation >= 10000 THEN 'high' ELSE 'low' END AS editor, count(*) AS posts, avg(p.Score) AS score
FROM posts p LEFT JOIN users u ON u.Id = p.LastEditorUserId GROUP BY 1;
