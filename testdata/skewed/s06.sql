-- The best post of each user of repute.
SELECT u.Id, t.Id AS post, t.Score
FROM users u JOIN (SELECT Id, OwnerUserId, Score, row_number() OVER (PARTITION BY OwnerUserId ORDER BY Score DESC, Id) AS n FROM posts) t
  ON t.OwnerUserId = u.Id AND t.n = 1
WHERE u.Reputation > 1000;
