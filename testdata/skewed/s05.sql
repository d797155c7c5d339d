-- Active authors and editors in each month.
SELECT date_trunc('month', CreationDate) AS month, count(DISTINCT OwnerUserId) AS authors, count(DISTINCT LastEditorUserId) AS editors
FROM posts GROUP BY 1 ORDER BY 1;
