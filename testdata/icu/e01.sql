-- Results of each test, by region.
SELECT h.region, l.labname, count(*) AS results, avg(l.labresult) AS mean
FROM lab l JOIN patient p ON p.patientunitstayid = l.patientunitstayid JOIN hospital h ON h.hospitalid = p.hospitalid
GROUP BY h.region, l.labname;
