-- Badges won in the week after a post.
SELECT p.PostTypeId, count(*) AS badges
FROM posts p JOIN badges b ON b.UserId = p.OwnerUserId AND b.Date BETWEEN p.CreationDate AND p.CreationDate + INTERVAL 7 DAY
GROUP BY p.PostTypeId;
