-- Counts for a page of users.
SELECT u.Id, u.Reputation,
  (SELECT count(*) FROM posts p WHERE p.OwnerUserId = u.Id) AS posts,
  (SELECT count(*) FROM posts p WHERE p.LastEditorUserId = u.Id) AS edits,
  (SELECT count(*) FROM badges b WHERE b.UserId = u.Id) AS badges
FROM users u ORDER BY u.Reputation DESC, u.Id LIMIT 50;
