-- Retention: users who post in each year after joining.
SELECT year(u.CreationDate) AS cohort, year(p.CreationDate) - year(u.CreationDate) AS age, count(DISTINCT u.Id) AS users
FROM users u JOIN posts p ON p.OwnerUserId = u.Id GROUP BY 1, 2;
