-- Each post's share of its kind's points, for the top ones.
SELECT Id, PostTypeId, Score * 1.0 / sum(Score) OVER (PARTITION BY PostTypeId) AS share
FROM posts ORDER BY Score DESC, Id LIMIT 100;
