-- The most linked posts, with their owners.
SELECT p.Id, p.Score, u.Reputation, count(*) AS links
FROM postlinks l JOIN posts p ON p.Id = l.RelatedPostId LEFT JOIN users u ON u.Id = p.OwnerUserId
GROUP BY p.Id, p.Score, u.Reputation ORDER BY links DESC, p.Id LIMIT 20;
