-- Who edits the posts of others most.
SELECT e.Id, e.Reputation, count(DISTINCT p.OwnerUserId) AS authors, avg(o.Reputation) AS their_reputation
FROM posts p JOIN users e ON e.Id = p.LastEditorUserId JOIN users o ON o.Id = p.OwnerUserId
WHERE e.Id <> o.Id GROUP BY e.Id, e.Reputation ORDER BY authors DESC, e.Id LIMIT 10;
