-- Points by decile of reputation.
SELECT u.decile, count(p.Id) AS posts, sum(p.Score) AS score
FROM (SELECT Id, ntile(10) OVER (ORDER BY Reputation, Id) AS decile FROM users) u LEFT JOIN posts p ON p.OwnerUserId = u.Id
GROUP BY u.decile;
