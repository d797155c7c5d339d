-- Users with a badge and no post, by the year that they joined.
SELECT year(u.CreationDate) AS joined, count(*) AS users
FROM users u
WHERE EXISTS (SELECT 1 FROM badges b WHERE b.UserId = u.Id) AND NOT EXISTS (SELECT 1 FROM posts p WHERE p.OwnerUserId = u.Id)
GROUP BY 1;
