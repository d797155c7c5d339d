-- Days between one editor's posts.
SELECT LastEditorUserId IS NULL AS unedited, avg(date_diff('day', before, CreationDate)) AS days
FROM (SELECT LastEditorUserId, CreationDate, lag(CreationDate) OVER (PARTITION BY LastEditorUserId ORDER BY CreationDate, Id) AS before FROM posts) t
GROUP BY 1;
