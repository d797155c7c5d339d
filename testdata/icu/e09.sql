-- Each result's rise since the one before.
SELECT labname, max(rise) AS steepest
FROM (SELECT labname, labresult - lag(labresult) OVER (PARTITION BY patientunitstayid, labname ORDER BY labresultoffset, labid) AS rise FROM lab) r
GROUP BY labname;
