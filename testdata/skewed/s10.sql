-- Posts by the badges that their last editor has.
SELECT year(p.CreationDate) AS year, count(DISTINCT p.Id) AS posts, count(b.Id) AS badges
FROM posts p LEFT JOIN badges b ON b.UserId = p.LastEditorUserId GROUP BY 1;
