-- Results far from their test's mean.
SELECT l.labname, count(*) AS outliers
FROM lab l JOIN (SELECT labname, avg(labresult) AS mean, stddev_samp(labresult) AS sd FROM lab GROUP BY labname) s ON s.labname = l.labname
WHERE abs(l.labresult - s.mean) > 3 * s.sd GROUP BY l.labname;
