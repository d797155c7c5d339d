-- The users with most points.
SELECT u.Id, u.Reputation, count(*) AS posts, sum(p.Score) AS score
FROM users u JOIN posts p ON p.OwnerUserId = u.Id
GROUP BY u.Id, u.Reputation ORDER BY score DESC, u.Id LIMIT 20;
